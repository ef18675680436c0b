import { Cluster, Redis } from 'ioredis';
import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { startPostgres } from './postgres.ts';
import { startRedisCluster, startRestartableRedis } from './redis.ts';

it('gives each test an empty PostgreSQL database in which PostGIS can be installed', async () => {
  const postgres = await startPostgres({ postgis: true });
  onTestFinished(() => postgres.stop());
  const client = new pg.Client(await postgres.createDatabase());
  await client.connect();
  const { rows } = await client.query("SELECT name FROM pg_available_extensions WHERE name = 'postgis'");
  await client.end();
  expect(rows).toEqual([{ name: 'postgis' }]);
});

it('brings a killed Redis back on its port with its data', async () => {
  const redis = await startRestartableRedis();
  const client = new Redis(redis.url).on('error', () => {});
  onTestFinished(() => {
    client.disconnect();
    return redis.stop();
  });
  await client.set('line', '7');
  await redis.restart();
  expect(await client.get('line')).toBe('7');
});

it('spreads keys over a three-node cluster', async () => {
  const cluster = await startRedisCluster();
  const client = new Cluster([cluster.url]);
  onTestFinished(() => {
    client.disconnect();
    return cluster.stop();
  });
  // These keys hash to slots 15495, 3300 and 7365.
  for (const key of ['a', 'b', 'c']) await client.set(key, key);
  expect(await Promise.all(client.nodes('master').map((node) => node.dbsize()))).toEqual([1, 1, 1]);
});
