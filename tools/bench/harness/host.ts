// A process that runs roles as `linepulse up` and `linepulse worker` do, but on a clock that the benchmark sets.
import { Session } from 'node:inspector/promises';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import type { RuntimeOptions } from '@linepulse/pipeline';
import { Lifetime } from '../../../apps/cli/src/lifetime.ts';
import type { RoleName } from '../../../apps/cli/src/roles.ts';
import { startRoles, startRuntime, startWebhooks, surroundingsOf } from '../../../apps/cli/src/start.ts';
import { peakBytesOf } from './processes.ts';

export type HostOptions = Pick<
  RuntimeOptions,
  'config' | 'dataDir' | 'redisUrl' | 'redisPrefix' | 'databaseUrl' | 'embedded'
>;

const BLOCK_RESOLUTION_MS = 50;

const blocks = monitorEventLoopDelay({ resolution: BLOCK_RESOLUTION_MS });
let clockOffsetMs = 0;
const inspector = new Session();
let stop = async () => {};

const calls = {
  start: (options: HostOptions, roles: RoleName[]) =>
    new Promise<void>((started) => {
      const ended = Lifetime.run(async (lifetime) => {
        const surroundings = surroundingsOf(options.config, options.dataDir, 'warn');
        const runtime = await startRuntime(lifetime, {
          ...surroundings,
          ...options,
          clock: () => Date.now() + clockOffsetMs,
        });
        await runtime.db.ready();
        await startRoles(lifetime, runtime, roles);
        if (roles.includes('aggregator')) await startWebhooks(lifetime, runtime);
        await new Promise<void>((end) => {
          stop = async () => {
            end();
            await ended;
          };
          started();
        });
      });
    }),
  stop: () => stop(),
  exit: () => process.exit(),
  pid: () => process.pid,
  setClockOffset(offsetMs: number) {
    clockOffsetMs = offsetMs;
  },
  usage() {
    const { user, system } = process.cpuUsage();
    return {
      cpuMs: (user + system) / 1000,
      peakBytes: peakBytesOf(process.pid),
    };
  },
  async startProfile() {
    inspector.connect();
    await inspector.post('Profiler.enable');
    await inspector.post('Profiler.start');
  },
  async endProfile() {
    const { profile } = await inspector.post('Profiler.stop');
    inspector.disconnect();
    return profile;
  },
  /** The longest that the event loop was held up since the last call. */
  longestBlockMs() {
    const longestMs = Math.max(0, blocks.max / 1e6 - BLOCK_RESOLUTION_MS);
    blocks.enable();
    blocks.reset();
    return longestMs;
  },
};
export type HostCalls = typeof calls;

process.setMaxListeners(0);
process.on('disconnect', () => process.exit());
process.on('message', async ([id, name, args]: [number, keyof HostCalls, unknown[]]) => {
  process.send?.([id, await Reflect.apply(calls[name], null, args)]);
});
