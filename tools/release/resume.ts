/** The steps of an upgrade. The release takes them to give the expected answers, and today's code to be tested. */
import { isoTime } from '@linepulse/model';
import type { RunningCommand } from '../testing/cli.ts';
import { parseJsonLines } from '../testing/corpus.ts';
import type { Deployment } from './deployment.ts';
import {
  FEEDS,
  fromBytes,
  NETWORKS,
  type Network,
  OPEN_WINDOW,
  type Row,
  readPart,
  restore,
  timeOf,
} from './fixture.ts';

const FROM = isoTime(timeOf('06:00:00'));
const TO = isoTime(OPEN_WINDOW.end);

export const WINDOWS = ['network', 'line', 'station'].map((by) => `windows?dimension=${by}&from=${FROM}&to=${TO}`);
export const POSITIONS = `positions?from=${FROM}&to=${isoTime(timeOf('09:00:00'))}`;
export const QUALITY = `quality?from=${FROM}&to=${isoTime(timeOf('09:00:00'))}`;
export const AREAS = 'areas?span=2h';
export const VISITS = 'visits?date=2026-01-05';

/** Restores the fixture, and has it read without the sources, whose clock would make the live state stale. */
export async function catchUp(deployment: Deployment): Promise<{ archiver: RunningCommand }> {
  await restore(deployment);
  for (const role of ['api', 'differ', 'aggregator']) deployment.start(['worker', role]);
  const archiver = deployment.start(['worker', 'archiver']);
  await deployment.drain();
  await deployment.drain(['archive_waiting_bytes']);
  return { archiver };
}

/** Starts the sources on what came after the kill. The timetable's address stays dead, so the stored one must serve. */
export async function feedSnapshots(deployment: Deployment): Promise<void> {
  const { publisher, until, metric } = deployment;
  const { snapshots } = readPart('later');
  const accepted = () => metric('polls_total', 'result="accepted"');
  const expected = (await accepted()) + Object.values(snapshots).flat().length;
  for (const feed of FEEDS) publisher.serve(`/${feed}`, ...snapshots[feed].map((body) => ({ body: fromBytes(body) })));
  for (const role of ['fetcher', 'subscriber']) deployment.start(['worker', role]);
  await until('the later snapshots', async () => (await accepted()) >= expected);
}

/** Publishes HFP once the new subscriber has taken over from the dead one, and waits until all is stored. */
export async function feedMessages(deployment: Deployment): Promise<void> {
  const { broker, until, metric, list } = deployment;
  const { messages } = readPart('later');
  const heard = () => metric('entities_total', 'network="hfp"');
  const heardBefore = await heard();
  await until('a subscription', () => broker.subscriptions().length > 0);
  await broker.publish(messages);
  await until('the later messages', async () => (await heard()) >= heardBefore + messages.length);
  await deployment.drain();
  for (const network of NETWORKS) {
    await until('the open window to close', async () => {
      const last = (await list(network, WINDOWS[0] ?? '')).at(-1);
      return last?.start === isoTime(OPEN_WINDOW.start) && !last.partial;
    });
  }
}

export async function replayWindows({ run }: Deployment, network: Network): Promise<Row[]> {
  return parseJsonLines(await run('replay', '--network', network, '--from', FROM, '--to', TO, '--print', 'windows'));
}

/** Window rows as sorted lines of text. A mean may be summed in any order, so its last digits are dropped. */
export const windowLines = (rows: Row[]): string[] =>
  rows
    .map(({ start, dimension, id, count, mean, p50, p90, min, max }) =>
      [start, dimension, id, count, Number(mean).toFixed(6), p50, p90, min, max].join(' '),
    )
    .sort();
