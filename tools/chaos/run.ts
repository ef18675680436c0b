import { cp } from 'node:fs/promises';
import { messageOf, seededRandom } from '@linepulse/base';
import { ChangeLog } from './change-log.ts';
import { Consumer } from './consumer.ts';
import { inflict } from './faults.ts';
import type { RoleName } from './fleet.ts';
import { readHistory, sameHistory } from './history.ts';
import type { Fault } from './plan.ts';
import { endFeeds, untilArchived, untilPlayed } from './playing.ts';
import { NETWORKS } from './recording.ts';
import { timeTakeovers } from './recovery.ts';
import { loseRedis } from './redis-loss.ts';
import { type Results, replayOf, undisturbedRun } from './references.ts';
import { Scope } from './scope.ts';
import { type Stage, setStage, startServices } from './stage.ts';
import { sameRows, type Verdict } from './verdict.ts';
import { until } from './wait.ts';

export interface ChaosOptions {
  seed: number;
  faults: Fault[];
  /** Without `api` nobody consumes the stream, and without `archiver` nothing is replayed. */
  roles: readonly RoleName[];
  cluster: boolean;
  withoutFencing: boolean;
  timesTakeovers: boolean;
  losesRedis: boolean;
  report(line: string): void;
}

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

    await phase('comparing', async () => {
      const [calm, replay] = await Promise.all([
        undisturbedRun(services, lasts),
        hasArchive ? replayOf(services, dataDir) : null,
      ]);
      return [
        sameRows('disturbed: change stream', calm.changes, disturbed.changes),
        ...sameHistory('disturbed', calm.history, disturbed.history),
        ...(replay ? sameHistory('its archive replayed', calm.history, replay) : []),
      ];
    });
    return verdicts;
  });
}

async function disturbedRun(scope: Scope, stage: Stage, options: ChaosOptions, phase: Phase): Promise<Results> {
  const { seed, faults, roles, report } = options;
  const { tapes, runtime, fleet } = stage;
  const log = scope.keep(new ChangeLog(runtime));
  const ports = fleet.of('api').map(({ port }) => port);
  const consumers = (ports.length > 0 ? NETWORKS : []).map((network, index) =>
    scope.keep(new Consumer(network, ports, seededRandom(seed + index))),
  );
  await until('the consumers were listening', () => consumers.every(({ isSynced }) => isSynced));
  await fleet.startRole('fetcher');
  // A feed that has given nothing yet is not waited for when another closes a window.
  await untilPlayed(stage);

  if (options.timesTakeovers) await phase('takeovers', () => timeTakeovers(stage));
  await phase('faults', async () => {
    const hits = await inflict(stage, faults, report);
    return [{ check: 'faults', holds: true, detail: `${tally(faults)}; ${hits} struck at the write aimed at` }];
  });
  await phase('draining', async () => {
    for (const tape of tapes) tape.last = tape.index + 1;
    await untilPlayed(stage);
    await endFeeds(stage);
    if (roles.includes('archiver')) await untilArchived(runtime);
    return [];
  });
  const changes = await log.finish();
  await phase('consumers', () => Promise.all(consumers.map((consumer) => consumer.judge(log.entries))));
  return { changes, history: await readHistory(runtime.db) };
}

function tally(faults: Fault[]): string {
  const kinds = faults.map(({ kind }) => kind).sort();
  return [...new Set(kinds)].map((kind) => `${kinds.filter((each) => each === kind).length} ${kind}`).join(', ');
}
