import { every, type Running, runActors } from '@linepulse/engine';
import {
  databaseNoter,
  isRedisConnected,
  type Jobs,
  knownNetworks,
  noteWriterCaughtUp,
  type Runtime,
  readBacklogs,
  sweepOfNetworks,
} from '@linepulse/pipeline';
import { STATISTICS } from '@linepulse/statistics';
import { inSpan } from '@linepulse/telemetry';

/** Orchestrators commonly kill a process 10 s after they have asked it to stop. */
const FLUSH_AT_STOP_MS = 4_000;
const NOTE_DATABASE_EVERY_MS = 10_000;

/** Stores what each statistic has due, and says whether any had something. One that fails holds up no other. */
async function write(runtime: Runtime, { network, flush }: Jobs['write']): Promise<boolean> {
  const backlogs = await readBacklogs(runtime, network, STATISTICS);
  const due = backlogs.filter(({ backlog, waitMs }) => (flush ? backlog.batches.length > 0 : waitMs <= 0));
  const failures: unknown[] = [];
  for (const { name, writer, backlog } of due) {
    const span = { network, attributes: { 'linepulse.statistic': name } };
    await inSpan('write', span, () => writer.write(backlog, !!flush)).catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
  return due.length > 0;
}

/** One writer for each network copies finished rows from the outbox to PostgreSQL. While the database is down, they wait. */
export function startWriter(runtime: Runtime): Running {
  const { broker, config, log } = runtime;
  const waitMsOf = async (network: string) =>
    Math.min(...(await readBacklogs(runtime, network, STATISTICS)).map(({ waitMs }) => waitMs));
  const running = runActors(broker, {
    queue: 'write',
    ...sweepOfNetworks(runtime, 5_000, async (network) => {
      const waitMs = await waitMsOf(network);
      if (waitMs <= 0) return [{ actor: { network } }];
      if (Number.isFinite(waitMs)) await noteWriterCaughtUp(runtime, network, runtime.clock());
      return [];
    }),
    create: (job) => async () => {
      const { network } = job;
      const startedAtMs = runtime.clock();
      const hasWritten = await write(runtime, job);
      if (hasWritten) await noteWriterCaughtUp(runtime, network, startedAtMs);
      const waitMs = await waitMsOf(network);
      if (Number.isFinite(waitMs))
        await broker.nudge('write', [{ network }], { afterMs: Math.max(waitMs, 1_000), reschedule: true });
      return hasWritten ? 'done' : 'idle';
    },
  });

  /** So that the database alone has everything after a clean stop. What there is no time for stays in Redis. */
  async function flushAll(): Promise<void> {
    const untilMs = performance.now() + FLUSH_AT_STOP_MS;
    for (const network of await knownNetworks(broker, config.networks)) {
      if (performance.now() < untilMs) await write(runtime, { network, flush: 'flush' });
    }
  }

  // An emptied Redis forgets it. A database that is away is reported by the writes.
  const noteDatabase = databaseNoter(runtime);
  const noting = every(NOTE_DATABASE_EVERY_MS, 'Noting the database', log, () => noteDatabase().catch(() => {}));

  return {
    async stop() {
      await Promise.all([running.stop(), noting.stop()]);
      if (isRedisConnected(runtime)) await flushAll().catch((err) => log.debug({ err }, 'Rows stay in the outbox'));
    },
  };
}
