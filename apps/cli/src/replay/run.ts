import { type Config, configFor } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import { compareEntryIds, Ledger } from '@linepulse/queues';
import type { Runtime } from '@linepulse/runtime';
import { startThrowawayServices } from '@linepulse/services';
import { createLogger } from '@linepulse/telemetry';
import type { ReplayOptions } from '../commands/replay.ts';
import { Lifetime } from '../lifetime.ts';
import { openRecordings } from '../recordings/open.ts';
import { startRoles, startRuntime, surroundingsOf } from '../start.ts';
import { replayNetwork } from './network.ts';
import { finish, play } from './play.ts';
import { PRINTERS, type Printer } from './printers.ts';

export async function runReplay(paths: string[], options: ReplayOptions): Promise<void> {
  await replayThen(paths, options, (runtime, network) => PRINTERS[options.print](runtime, network));
}

/** Plays recordings through the real workers, on services of its own, and shows the result with a printer. */
export async function replayThen(
  paths: string[],
  options: Omit<ReplayOptions, 'print'>,
  createPrinter: (runtime: Runtime, network: string) => Printer,
): Promise<void> {
  const recordings = openRecordings(paths, createLogger());
  const network = replayNetwork(recordings);
  const surroundings = surroundingsOf(withOptions(configFor([network], process.env), options), '.', 'warn');

  await Lifetime.run(async (lifetime) => {
    const starting = lifetime.keep(startThrowawayServices({ log: surroundings.log, env: process.env }));
    const importing = options.gtfs === undefined ? null : openTimetable(options.gtfs, createLogger(), lifetime.signal);
    await Promise.allSettled([starting, importing]);
    const [services, timetable] = await Promise.all([starting, importing]);
    const runtime = await startRuntime(lifetime, { ...surroundings, ...services });
    if (timetable) await runtime.timetables.adopt(network.id, timetable);
    await startRoles(lifetime, runtime, ['differ', 'aggregator']);

    const printer = createPrinter(runtime, network.id);
    const afterReceipt = async () => dropReadChanges(runtime, network.id, await printer.follow?.());
    const playing = { runtime, network: network.id, signal: lifetime.signal, afterReceipt };
    await finish(playing, recordings, await play(playing, recordings));
    await printer.end();
  });
}

function withOptions(config: Config, { shards, heartbeat }: Pick<ReplayOptions, 'shards' | 'heartbeat'>): Config {
  const { pipeline } = config;
  const chosen = { shards: shards ?? pipeline.shards, heartbeatSeconds: heartbeat ?? pipeline.heartbeatSeconds };
  return { ...config, pipeline: { ...pipeline, ...chosen } };
}

/** Nobody resumes a replay's stream, and at full speed a few minutes of it would fill the memory. */
async function dropReadChanges({ broker }: Runtime, network: string, printed: string | null | undefined) {
  const read = (await Ledger.read(broker, network)).readByAllShards;
  if (read === null || printed === null) return;
  const oldestKept = printed !== undefined && compareEntryIds(printed, read) < 0 ? printed : read;
  await broker.redis.xtrim(broker.keys(network).changes, 'MINID', oldestKept);
}
