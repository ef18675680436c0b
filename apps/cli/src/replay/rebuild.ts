import { Archive, archiveWaiting, askForRebuild, type Rebuild } from '@linepulse/archiver';
import { ExplainedError, InputError, sentenceOf } from '@linepulse/base';
import { oneAtATime, type Running, runActors, withLease } from '@linepulse/engine';
import { HOUR, isoTime, toSeconds } from '@linepulse/model';
import { type Runtime, readArchiveStatus, sweepOfNetworks } from '@linepulse/pipeline';
import { pendingCatchUp } from '@linepulse/services';
import type { Lifetime } from '../lifetime.ts';
import { ALL_TIME } from '../recordings/archived.ts';
import { type Performance, perform } from './perform.ts';
import { scriptOfArchive } from './script.ts';

type Services = Performance['services'];

const SWEEP_EVERY_MS = 30_000;
const RETRY_AFTER_MS = HOUR * 1000;

const sinceInWords = (fromMs: number) => (fromMs > 0 ? `since ${isoTime(toSeconds(fromMs))}` : 'from the start');

/** After the database was restored, asks for what came since its backup to be rebuilt in every network. */
export async function askForCatchUp(runtime: Runtime): Promise<void> {
  const { dataDir, config, log } = runtime;
  const pending = await pendingCatchUp(dataDir);
  if (!pending) return;
  for (const network of new Set([...config.networks.map(({ id }) => id), ...(await Archive.networksIn(runtime))])) {
    await archiveAllWaiting(runtime, network);
    const archive = Archive.in(runtime, network);
    // Rows reach the database some time after their bodies came.
    const fromMs = Math.max(0, pending.fromMs - HOUR * 1000);
    if (await archive.exists()) {
      await askForRebuild(archive, { cause: 'restore', fromMs, notBeforeMs: 0 });
      await runtime.broker.nudge('rebuild', [{ network }]);
    } else log.error(`The history of ${network} ${sinceInWords(pending.fromMs)} is lost: it has no archive`);
  }
  await pending.clear();
}

async function archiveAllWaiting(runtime: Runtime, network: string): Promise<void> {
  while ((await archiveWaiting(runtime, network).catch(() => 'done')) === 'more');
}

/** Plays the archive through workers and Redis keys of its own, into the live database. Live work goes on. */
async function rebuild(lifetime: Lifetime, runtime: Runtime, services: Services, network: string, asked: Rebuild) {
  const { broker, config, log } = runtime;
  const archive = Archive.in(runtime, network);
  log.warn(`Rebuilding the history of ${network} ${sinceInWords(asked.fromMs)} from the archive`);
  await archiveAllWaiting(runtime, network);
  // By the time of writing, as a feed's clock may be far from ours.
  const since = (await archive.segmentFiles()).filter(({ writtenAtMs }) => writtenAtMs >= asked.fromMs);
  if (since.length > 0) {
    const range = { ...ALL_TIME, from: since.reduce((earliest, { from }) => Math.min(earliest, from), ALL_TIME.to) };
    const script = await scriptOfArchive(archive, range);
    await lifetime.within((inner) => perform(inner, { script, services, retention: config.retention }));
  }
  const lostUntilMs = (await archive.readNote('lost-until')) ?? -1;
  const { dropped, waitingBytes, stoppedBecause } = await readArchiveStatus(broker, network);
  const hasAll = config.retention.archiveSeconds > 0 && dropped === 0 && !(stoppedBecause && waitingBytes > 0);
  if (asked.cause === 'restore' && since.length > 0 && hasAll && lostUntilMs < asked.fromMs) {
    log.info({ network }, 'The history is whole again');
  } else {
    const start = lostUntilMs < asked.fromMs ? '' : `, which has nothing before ${isoTime(toSeconds(lostUntilMs))}`;
    log.warn(`The history of ${network} is rebuilt as far as the archive goes${start}. What it lacks stays a gap`);
  }
}

/** Works the `rebuild` jobs, wherever an archiver runs. A note stays until its rebuild is done. */
export async function startRebuilding(lifetime: Lifetime, runtime: Runtime, services: Services): Promise<Running> {
  const { broker, clock } = runtime;
  async function dueIn(network: string): Promise<Rebuild | null> {
    const asked = await Archive.in(runtime, network).readNote('rebuild');
    return asked && asked.notBeforeMs <= clock() ? asked : null;
  }

  async function step(network: string): Promise<'done' | null> {
    const archive = Archive.in(runtime, network);
    const asked = await dueIn(network);
    if (!asked) return null;
    try {
      await rebuild(lifetime, runtime, services, network, asked);
    } catch (error) {
      if (lifetime.signal.aborted) return null;
      if (!(error instanceof InputError)) throw error;
      await askForRebuild(archive, { ...asked, notBeforeMs: clock() + RETRY_AFTER_MS });
      throw new ExplainedError('rebuild-failed', `The history could not be rebuilt. ${sentenceOf(error)}`);
    }
    // Redis may have been lost again meanwhile.
    if ((await archive.readNote('rebuild'))?.notBeforeMs === asked.notBeforeMs) await archive.dropNote('rebuild');
    return 'done';
  }

  // One at a time, so that the loss of a Redis with hundreds of networks does not crowd out the live work.
  const inTurn = oneAtATime();
  return runActors(broker, {
    queue: 'rebuild',
    create:
      ({ network }) =>
      async () =>
        (await inTurn(() =>
          withLease(broker.redis, broker.keys(network).named('rebuild-lease'), () => step(network)),
        )) ?? 'idle',
    ...sweepOfNetworks(runtime, SWEEP_EVERY_MS, async (network) =>
      (await dueIn(network)) ? [{ actor: { network } }] : [],
    ),
  });
}
