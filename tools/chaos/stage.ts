import { startPostgres, type TestPostgres } from '../testing/services/postgres.ts';
import { type RestartableRedis, startRedisCluster, startRestartableRedis } from '../testing/services/redis.ts';
import { startTcpGate, type TcpGate } from '../testing/tcp-gate.ts';
import { Fleet, type RoleName } from './fleet.ts';
import { type Installation, install } from './installation.ts';
import type { Scope } from './scope.ts';
import { unfencedProgram } from './unfenced.ts';

export interface Services {
  redisUrl: string;
  redisNodes: RestartableRedis[];
  postgres: TestPostgres;
}

/** An installation with real worker processes, and the means to disturb it. */
export interface Stage extends Installation, Services {
  fleet: Fleet;
  /** Stands between the workers and PostgreSQL. */
  databaseGate: TcpGate;
}

export async function startServices(scope: Scope, cluster: boolean): Promise<Services> {
  const redis = scope.keep(cluster ? await startRedisCluster() : await startRestartableRedis());
  const postgres = scope.keep(await startPostgres());
  return { redisUrl: redis.url, redisNodes: 'nodes' in redis ? redis.nodes : [redis], postgres };
}

export async function setStage(
  scope: Scope,
  services: Services,
  { roles, withoutFencing }: { roles: readonly RoleName[]; withoutFencing: boolean },
): Promise<Stage> {
  const { redisUrl, postgres } = services;
  const databaseUrl = await postgres.createDatabase();
  const installation = await install(scope, { redisUrl, databaseUrl, redisPrefix: 'linepulse' });
  const databaseGate = scope.keep(await startTcpGate(databaseUrl));
  const program = withoutFencing ? unfencedProgram(scope.folder()) : undefined;
  const fleet = scope.keep(new Fleet());
  const env = { REDIS_URL: redisUrl, DATABASE_URL: databaseGate.url };
  await fleet.start({ cwd: installation.folder, env, program }, roles);
  return { ...installation, ...services, fleet, databaseGate };
}
