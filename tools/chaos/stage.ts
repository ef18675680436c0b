import { at } from '@linepulse/base';
import { startRedisBehindOneAddress } from '../testing/services/failover.ts';
import { startPostgres, type TestPostgres } from '../testing/services/postgres.ts';
import { ask, type RestartableRedis, startRedisCluster } from '../testing/services/redis.ts';
import { startTcpGate, type TcpGate } from '../testing/tcp-gate.ts';
import { Fleet, type RoleName } from './fleet.ts';
import { type Installation, install } from './installation.ts';
import type { Scope } from './scope.ts';
import { unfencedProgram } from './unfenced.ts';
import { until } from './wait.ts';

/** Their timetables come only after their feeds have begun. */
export const LATE_NETWORKS = ['south', 'harbour'];

export interface Services {
  redisUrl: string;
  /** The primaries. */
  redisNodes(): RestartableRedis[];
  failOver(): Promise<void>;
  postgres: TestPostgres;
}

/** An installation with real worker processes, and the means to disturb it. */
export interface Stage extends Installation, Services {
  fleet: Fleet;
  /** Stands between the workers and PostgreSQL. */
  databaseGate: TcpGate;
}

export async function startServices(scope: Scope, cluster: boolean): Promise<Services> {
  const postgres = scope.keep(await startPostgres());
  if (cluster) {
    const { url, nodes } = scope.keep(await startRedisCluster());
    // Its nodes have no replicas.
    return { redisUrl: url, redisNodes: () => nodes, failOver: () => at(nodes, 0).restart(), postgres };
  }
  const redis = scope.keep(await startRedisBehindOneAddress());
  // A replica that has just been given a copy has no append-only file yet, and a kill would lose what it acknowledges.
  const isDurable = async () =>
    /aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0/.test(await ask(redis.primary().url, 'INFO', 'persistence'));
  async function failOver(): Promise<void> {
    await redis.failOver();
    await until('the new primary had its file', isDurable);
  }
  return { redisUrl: redis.url, redisNodes: () => [redis.primary()], failOver, postgres };
}

export async function setStage(
  scope: Scope,
  services: Services,
  { roles, withoutFencing }: { roles: readonly RoleName[]; withoutFencing: boolean },
): Promise<Stage> {
  const { redisUrl, postgres } = services;
  const databaseUrl = await postgres.createDatabase();
  const installation = await install(scope, { redisUrl, databaseUrl, redisPrefix: 'linepulse' }, LATE_NETWORKS);
  const databaseGate = scope.keep(await startTcpGate(databaseUrl));
  const program = withoutFencing ? unfencedProgram(scope.folder()) : undefined;
  const fleet = scope.keep(new Fleet());
  const env = { REDIS_URL: redisUrl, DATABASE_URL: databaseGate.url };
  await fleet.start({ cwd: installation.folder, env, program }, roles);
  return { ...installation, ...services, fleet, databaseGate };
}
