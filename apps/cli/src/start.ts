import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { messageOf } from '@linepulse/base';
import { type Config, redactorFor } from '@linepulse/config';
import { openRuntime, type Runtime, type RuntimeOptions } from '@linepulse/pipeline';
import { addGeometryViews } from '@linepulse/statistics/positions';
import type { Query } from '@linepulse/store';
import { createLogger } from '@linepulse/telemetry';
import { upgradeDatabase9, upgradeRedis3 } from '@linepulse/upgrades';
import type { Lifetime } from './lifetime.ts';
import { ROLES, type RoleName } from './roles.ts';

export const redisPrefixOfEnv = (): string => process.env.LINEPULSE_PREFIX || 'linepulse';

/** What a runtime needs apart from its services. */
export function surroundingsOf(config: Config, dataDir: string, level?: string) {
  const redact = redactorFor(config);
  const redisPrefix = redisPrefixOfEnv();
  return {
    config,
    redact,
    log: createLogger({ redact, level }),
    clock: Date.now,
    dataDir: resolve(dataDir),
    redisPrefix,
  };
}

export async function startRuntime(lifetime: Lifetime, options: RuntimeOptions): Promise<Runtime> {
  const upgradeDatabase = (query: Query) => upgradeDatabase9(query).then(() => options.upgradeDatabase?.(query));
  const runtime = await openRuntime({ ...options, upgradeDatabase, upgradeRedis: upgradeRedis3 });
  lifetime.onEnd(runtime.close);
  return runtime;
}

/** Nothing else depends on them, so a failure is only logged. */
export const offerGeometryViews = ({ db, log }: Runtime): Promise<void> =>
  addGeometryViews(db).catch((error) => log.warn(`No geometry views were added: ${messageOf(error)}`));

/** Apart from the roles, which `replay` and rebuilds run too: those must send no webhooks. */
export async function startWebhooks(lifetime: Lifetime, runtime: Runtime): Promise<void> {
  await lifetime.keep((await import('@linepulse/notifier')).startNotifier(runtime));
}

/** Starts roles from the last stage to the first, so that they stop from the first to the last. */
export async function startRoles(lifetime: Lifetime, runtime: Runtime, names: readonly RoleName[]): Promise<void> {
  // On a large machine V8 would let garbage grow to three times what is in use before it collects it.
  // The `national` benchmark would then peak at 590 MB, and not at 500.
  setFlagsFromString('--heap-growing-percent=100');
  // Having seen a shard's changes outlive one collection, it would put all later ones among the long-lived objects.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // The command gives this heap the young generation that Node 24 has. Left set, it would override a thread's own limit.
  setFlagsFromString('--max-semi-space-size=0');
  for (const name of names.toReversed()) await lifetime.keep((await ROLES[name]())(runtime));
}
