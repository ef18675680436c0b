/**
 * Real servers for tests, on loopback: containers where a Docker engine answers, local programs otherwise. None
 * outlives the test process. Start them in `beforeAll`: if a program is missing, the suite is skipped with the reason.
 */

export { freePort } from './services/ports.ts';
export { startPostgres, type TestPostgres } from './services/postgres.ts';
export { findRedis } from './services/programs.ts';
export {
  type RestartableRedis,
  startRedis,
  startRedisCluster,
  startRestartableRedis,
  type TestRedis,
  type TestRedisCluster,
} from './services/redis.ts';
export { S3_ENV, startS3, type TestS3 } from './services/s3.ts';
