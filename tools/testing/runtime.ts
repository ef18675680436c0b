import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Config, configFor, type NetworkConfig, redactorFor } from '@linepulse/config';
import { openRuntime, type Role, type Runtime, type RuntimeOptions } from '@linepulse/pipeline';
import { createLogger } from '@linepulse/telemetry';
import { upgradeDatabase9 } from '@linepulse/upgrades';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { testDatabase } from './databases.ts';
import { startRedis, type TestRedis } from './services/redis.ts';

/** A network with the id `city`, whose feeds the test plays in itself unless it gives others. */
export function testNetwork(overrides: Partial<NetworkConfig> = {}): NetworkConfig {
  const unset = { name: null, credit: null, timeZone: null, gtfs: null, areas: null };
  return { id: 'city', origin: 'live', ...unset, feeds: [{ kind: 'recording', id: 'trips' }], ...overrides };
}

export function testConfig(networks = [testNetwork()], pipeline: Partial<Config['pipeline']> = {}): Config {
  const config = configFor(networks, {});
  return {
    ...config,
    pipeline: { ...config.pipeline, ...pipeline },
    server: { ...config.server, port: 0, basemap: null },
  };
}

export interface TestRuntime extends Runtime {
  /** Give these to `open` again for a second process's view of the same installation. */
  options: RuntimeOptions;
  /** Runs roles until the test ends, or until they are stopped. */
  start(...roles: Role[]): Promise<{ stop(): Promise<void> }>;
}

/** Starts Redis for a test file. Each `open` gives a runtime with keys and a database of its own. */
export function useRuntimes(): { open(overrides?: Partial<RuntimeOptions>): Promise<TestRuntime> } {
  let redis: TestRedis;
  beforeAll(async () => {
    redis = await startRedis();
  });
  afterAll(() => redis?.stop());

  return {
    async open({ config = testConfig(), ...overrides } = {}) {
      const redact = redactorFor(config);
      const options: RuntimeOptions = {
        config,
        redact,
        clock: Date.now,
        log: createLogger({ redact, level: 'silent' }),
        redisUrl: redis.url,
        redisPrefix: `test-${randomUUID()}`,
        databaseUrl: overrides.databaseUrl ?? (await testDatabase('migrated')),
        dataDir: overrides.dataDir ?? scratchFolder(),
        ...overrides,
      };
      const runtime = await openRuntime({ ...options, upgradeDatabase: upgradeDatabase9 });
      onTestFinished(runtime.close);
      const start = async (...roles: Role[]) => {
        const running = await Promise.all(roles.map((role) => role(runtime)));
        const stop = async () => void (await Promise.all(running.splice(0).map((role) => role.stop())));
        onTestFinished(stop);
        return { stop };
      };
      return { ...runtime, options, start };
    },
  };
}

/** An empty folder that is removed when the test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'linepulse-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
