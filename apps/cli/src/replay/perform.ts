import { randomUUID } from 'node:crypto';
import { type Config, configFor } from '@linepulse/config';
import { compareEntryIds } from '@linepulse/engine';
import { Offsets, type Runtime, type RuntimeOptions } from '@linepulse/pipeline';
import { replaceVisits } from '@linepulse/statistics/visits';
import { Database } from '@linepulse/store';
import type { Lifetime } from '../lifetime.ts';
import { startRoles, startRuntime, surroundingsOf } from '../start.ts';
import { finish, play } from './play.ts';
import type { Printer } from './printers.ts';
import type { Script } from './script.ts';

export interface Performance {
  script: Script;
  services: Pick<RuntimeOptions, 'redisUrl' | 'databaseUrl'>;
  /** A database to write to. Its visits are replaced at the end, and gather in that of `services` until then. */
  historyUrl?: string | undefined;
  pipeline?: Partial<Config['pipeline']>;
  retention?: Config['retention'];
  createPrinter?(runtime: Runtime, network: string): Printer;
}

/** Plays a script through a differ and an aggregator of its own, under Redis keys of its own, to the last row. */
export async function perform(lifetime: Lifetime, performance: Performance): Promise<void> {
  const { script, services, historyUrl, pipeline, retention, createPrinter } = performance;
  const network = script.network.id;
  const config = configFor([script.network], process.env);
  config.pipeline = { ...config.pipeline, ...script.pipeline, ...pipeline };
  config.retention = retention ?? config.retention;
  const surroundings = surroundingsOf(config, '.', 'warn');
  const redisPrefix = `${surroundings.redisPrefix}-replay-${randomUUID()}`;

  const databaseUrl = historyUrl ?? services.databaseUrl;
  const runtime = await startRuntime(lifetime, { ...surroundings, ...services, databaseUrl, redisPrefix });
  const staging = historyUrl === undefined ? undefined : new Database(services.databaseUrl);
  runtime.stagingDb = staging;
  lifetime.onEnd(async () => staging?.close());
  lifetime.onEnd(() => runtime.broker.dropKeys());
  await script.prepare(runtime);
  await startRoles(lifetime, runtime, ['differ', 'aggregator']);

  const printer = createPrinter?.(runtime, network);
  const afterReceipt = async () => dropReadChanges(runtime, network, await printer?.follow?.());
  const playing = { runtime, network, signal: lifetime.signal, afterReceipt };
  await finish(playing, script.recordings, await play(playing, script.recordings));
  if (staging) await replaceVisits(staging, runtime.db, network, runtime.clock());
  await printer?.end();
}

/** Nobody resumes a replay's stream, and at full speed a few minutes of it would fill the memory. */
async function dropReadChanges({ broker }: Runtime, network: string, printed: string | null | undefined) {
  const read = (await Offsets.read(broker, network)).readByAllShards;
  if (read === null || printed === null) return;
  const oldestKept = printed !== undefined && compareEntryIds(printed, read) < 0 ? printed : read;
  await broker.redis.xtrim(broker.keys(network).changes, 'MINID', oldestKept);
}
