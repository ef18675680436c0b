import { cp } from 'node:fs/promises';
import { at, messageOf, range, seededRandom } from '@linepulse/base';
import { readSetAside, readSourceStatus } from '@linepulse/pipeline';
import { ChangeLog } from './change-log.ts';
import { Consumer } from './consumer.ts';
import { inflict } from './faults.ts';
import { type RoleName, SOURCES } from './fleet.ts';
import { batchesReceived, judgeLosses, untilHeard } from './harbour.ts';
import { readHistory, sameHistory } from './history.ts';
import type { Fault } from './plan.ts';
import { endFeeds, untilArchived, untilPlayed } from './playing.ts';
import { HFP_FEED, NETWORKS, POLLED_NETWORKS, SNAPSHOTS_PER_WINDOW, timeOf } from './recording.ts';
import { timeTakeovers } from './recovery.ts';
import { loseRedis } from './redis-loss.ts';
import { type Results, replayOf, undisturbedRun } from './references.ts';
import { Scope } from './scope.ts';
import { LATE_NETWORKS, type Stage, setStage, startServices } from './stage.ts';
import { sameRows, type Verdict } from './verdict.ts';
import { until } from './wait.ts';

export interface ChaosOptions {
  seed: number;
  faults: Fault[];
  /** Without `api` nobody consumes the stream, and without `archiver` nothing is replayed. `subscriber` needs `archiver`. */
  roles: readonly RoleName[];
  cluster: boolean;
  withoutFencing: boolean;
  timesTakeovers: boolean;
  losesRedis: boolean;
  report(line: string): void;
}

/** A message that is taken twice is counted off twice, so without fences a feed's end may never be read. */
const UNFENCED_END_MS = 5_000;

type Phase = (check: string, work: () => Promise<Verdict[]>) => Promise<void>;

/** Disturbs a fleet of workers, and compares what they made with an undisturbed run of the same snapshots. */
export function runChaos(options: ChaosOptions): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  // A phase that gets stuck is a failure, and the later ones may still show why.
  const phase: Phase = async (check, work) => {
    options.report(`Phase: ${check}`);
    const found = await work().catch((error) => [{ check, holds: false, detail: messageOf(error) }]);
    for (const { check, holds, detail } of found) if (!holds) options.report(`Failed: ${check}: ${detail}`);
    verdicts.push(...found);
  };

  return Scope.run(async (scope) => {
    const services = await startServices(scope, options.cluster);
    const stage = await setStage(scope, services, options);
    const disturbed = await disturbedRun(scope, stage, options, phase);
    const lasts = stage.tapes.map(({ last }) => last);
    const dataDir = scope.folder();
    const hasArchive = options.roles.includes('archiver');
    if (hasArchive) await cp(stage.runtime.dataDir, dataDir, { recursive: true });

    if (options.losesRedis) await phase('losing Redis', () => loseRedis(stage));
    await stage.fleet.stop();
    const { crashes } = stage.fleet;
    verdicts.push({ check: 'crashes', holds: crashes.length === 0, detail: `${crashes.length}`, examples: crashes });
    const traces = stage.fleet.workers.flatMap((worker) => worker.traces);
    const check = 'stack traces for a full disk';
    verdicts.push({ check, holds: traces.length === 0, detail: `${traces.length}`, examples: traces.slice(0, 2) });

    await phase('comparing', async () => {
      const [calm, replay] = await Promise.all([
        undisturbedRun(services, lasts, await batchesReceived(dataDir)),
        hasArchive ? replayOf(services, dataDir) : null,
      ]);
      return [
        sameRows('disturbed: change stream', calm.changes, disturbed.changes),
        ...sameHistory('disturbed', calm.history, disturbed.history),
        ...(replay ? [await judgeArchive(stage, lasts, dataDir)] : []),
        ...(replay ? sameHistory('its archive replayed', calm.history, replay) : []),
      ];
    });
    return verdicts;
  });
}

async function disturbedRun(scope: Scope, stage: Stage, options: ChaosOptions, phase: Phase): Promise<Results> {
  const { seed, faults, roles, report } = options;
  const { tapes, runtime, fleet, broadcast } = stage;
  const log = scope.keep(new ChangeLog(runtime));
  const ports = fleet.of('api').map(({ port }) => port);
  const consumers = (ports.length > 0 ? NETWORKS : []).map((network, index) =>
    scope.keep(new Consumer(network, ports, seededRandom(seed + index))),
  );
  await until('the consumers were listening', () => consumers.every(({ isSynced }) => isSynced));
  const hasMqtt = roles.includes('subscriber');
  await Promise.all(SOURCES.map((role) => fleet.startRole(role)));
  if (hasMqtt) await broadcast.start();
  await phase('late timetables', () => delayTimetables(stage, hasMqtt));

  if (options.timesTakeovers) await phase('takeovers', () => timeTakeovers(stage));
  await phase('faults', async () => {
    const traps = await inflict(stage, faults, report);
    return [{ check: 'faults', holds: true, detail: tally(faults) }, traps];
  });
  await phase('draining', async () => {
    const furthest = Math.max(...tapes.map(({ index }) => index));
    for (const tape of tapes) tape.last = furthest + 1;
    if (hasMqtt) await untilHeard(runtime);
    const listenedUntilMs = Date.now();
    if (hasMqtt) await untilHeard(runtime);
    await Promise.all(fleet.of('subscriber').map((worker) => worker.retire('SIGTERM')));
    broadcast.stop();
    await untilPlayed(stage);
    await endFeeds(stage, options.withoutFencing ? UNFENCED_END_MS : undefined);
    if (roles.includes('archiver')) await untilArchived(runtime);
    return [
      await judgeSetAside(stage, faults),
      ...(hasMqtt ? [await judgeLosses(runtime, broadcast, listenedUntilMs)] : []),
    ];
  });
  const changes = await log.finish();
  await phase('consumers', async () => [
    log.judgeRepeats(),
    ...(await Promise.all(consumers.map((consumer) => consumer.judge(log.entries)))),
  ]);
  return { changes, history: await readHistory(runtime.db) };
}

/** Lets the feeds run on for more than a window before their timetables can be had. */
async function delayTimetables(stage: Stage, hasMqtt: boolean): Promise<Verdict[]> {
  const { tapes, runtime } = stage;
  for (const tape of tapes) tape.last = SNAPSHOTS_PER_WINDOW;
  await Promise.all([untilPlayed(stage), hasMqtt && untilHeard(runtime)]);
  const refs = [...tapes.map(({ ref }) => ref), ...(hasMqtt ? [HFP_FEED] : [])];
  const late = refs.filter(({ network }) => LATE_NETWORKS.includes(network));
  const held = () =>
    Promise.all(late.map(async (ref) => (await readSourceStatus(runtime.broker, ref)).heldBodies ?? 0));
  const counts = await held();
  stage.publishTimetables();
  await until('the held bodies were read', async () => (await held()).every((count) => count <= 0));
  return [{ check: 'late timetables', holds: counts.every(Boolean), detail: `${counts.join(', ')} bodies held` }];
}

/** Each poisoned snapshot must have been set aside once, and nothing else. */
async function judgeSetAside({ runtime }: Stage, faults: Fault[]): Promise<Verdict> {
  const poisoned = faults.filter(({ kind }) => kind === 'poisoned snapshot').length;
  const found = (await Promise.all(NETWORKS.map((network) => readSetAside(runtime.broker, network)))).flat();
  const others = found.filter(({ step }) => step !== 'diff').map((message) => JSON.stringify(message));
  const holds = found.length === poisoned && others.length === 0;
  return { check: 'set aside', holds, detail: `${found.length}, of ${poisoned} poisoned`, examples: others };
}

/** Tells a body that the archive lacks from one that a replay passes over. */
async function judgeArchive({ tapes }: Stage, lasts: number[], dataDir: string): Promise<Verdict> {
  const served = tapes.flatMap(({ ref }, tape) =>
    range(at(lasts, tape) + 1).map((index) => `${ref.network}/${ref.feed} at ${timeOf(index)}`),
  );
  const ofNetwork = async (network: string) =>
    (await batchesReceived(dataDir, network)).map(({ feed, time }) => `${network}/${feed} at ${time}`);
  return sameRows('its archive: snapshots', served, (await Promise.all(POLLED_NETWORKS.map(ofNetwork))).flat());
}

function tally(faults: Fault[]): string {
  const kinds = faults.map(({ kind }) => kind).sort();
  return [...new Set(kinds)].map((kind) => `${kinds.filter((each) => each === kind).length} ${kind}`).join(', ');
}
