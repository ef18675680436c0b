import { SHAPE_KEY, type Shape, type Tables } from '@linepulse/base';
import { batchCodec, compressed, inCells, labelOf, shapeOf } from '@linepulse/codecs';
import type { RedisClient } from '@linepulse/engine';
import { newFeedState } from '@linepulse/formats';
import type { FieldList } from '@linepulse/model';
import { newObserverState } from '@linepulse/observing';
import { newAreasState, newFollowingState } from '@linepulse/statistics/positions';
import { newSamplerState } from '@linepulse/statistics/windows';
import { aVehicle } from '@linepulse/tools/testing/entities';
import { startRedis } from '@linepulse/tools/testing/services/redis';
import { Redis } from 'ioredis';
import { expect, it, onTestFinished } from 'vitest';
import { upgradeRecords } from './records.ts';
import { BATCH, DIFFER_TABLES, SHARD_TABLES } from './released-fields.ts';

function pathsIn(shape: Shape, path: string): string[] {
  if (Array.isArray(shape)) return pathsIn(shape[1], path);
  return [path, ...Object.entries(shape).flatMap(([name, inner]) => pathsIn(inner, `${path}.${name}`))];
}

const droppedFields = (released: FieldList, today: Tables) =>
  Object.entries(released).flatMap(([table, record]) => {
    today[table]?.restore({ key: '{}' });
    const kept = pathsIn(JSON.parse(today[table]?.stored(SHAPE_KEY) ?? '0'), table);
    return pathsIn(shapeOf(record), table).filter((path) => !kept.includes(path));
  });

// A field that is renamed must be renamed in the released lists too, or its values would be dropped in silence.
it('drops only those released fields that nothing reads any more', () => {
  expect(droppedFields(DIFFER_TABLES, newFeedState())).toEqual([
    'trip.journey',
    'vehicle.journey',
    'alert.journey',
    'journeys.start',
  ]);
  const shard = { ...newSamplerState(), ...newObserverState(), ...newFollowingState(), ...newAreasState() };
  expect(droppedFields(SHARD_TABLES, shard)).toEqual(['journeys.vehicles.lastUpdate', 'journeys.vehicles.lastRun']);
});

it('keeps entries, their ids and the counts of waiting bytes, wherever it is killed', async () => {
  const server = await startRedis();
  const redis = new Redis(server.url);
  onTestFinished(() => redis.quit().then(server.stop));
  const change = { entity: 'vehicle', kind: 'added', value: aVehicle('v1'), from: null };
  const { encode, decode } = inCells<unknown>(BATCH);
  const unlabelled = compressed({ decode, encode: (batch) => encode(batch).subarray(labelOf(BATCH).length) });
  const batch = unlabelled.encode({ changes: [change], departed: [], passages: [] });
  // The cells of `{ type: 'end', time: 7, retire: true }`.
  const end = Buffer.from('\x7c\x07\x7b["end"]\x07\0\0\0', 'latin1');

  for (let [lives, isDone] = [0, false]; !isDone; lives++) {
    await redis.flushall();
    for (const id of ['9-0', '10-0']) await redis.xadd('n:changes', id, 'header', '{}', 0, batch);
    await redis.xadd('n:feed:f:inbox', '1-0', 'header', '{}', 'message', end, 'blob', '');
    await redis.xadd('n:feed:f:inbox', '2-0', 'header', '{}', 'message', '', 'blob', 'n:blob');
    await redis.set('n:blob', end);
    const counts = { 'bytes:changes': batch.length, 'bytes:inbox': 2 * end.length };
    await redis.hset('n:offsets', { ...counts, 'shard-cursor:0': '9-0' });

    const doomed = redis.duplicate();
    await doomed.ping();
    let commands = 0;
    const send = doomed.sendCommand.bind(doomed);
    doomed.sendCommand = (command) => (commands++ < lives ? send(command) : Promise.reject(new Error('Killed')));
    const upgrade = (client: RedisClient) => upgradeRecords(client, 'n', { feeds: ['f'], shardCount: 1 });
    isDone = await upgrade(doomed).then(
      () => true,
      () => false,
    );
    doomed.disconnect();
    await upgrade(redis);

    const changes = await redis.xrangeBuffer('n:changes', '-', '+');
    const batches = changes.map(([, fields]) => fields[3] ?? Buffer.of());
    expect(changes.map(([id]) => String(id))).toEqual(['9-0', '10-0']);
    expect(batches.flatMap((bytes) => [...batchCodec.decode(bytes).changes])).toEqual([change, change]);
    const [inline] = (await redis.xrangeBuffer('n:feed:f:inbox', '-', '+')).map(([, fields]) => fields[3]);
    expect(inline?.subarray(inline.indexOf('\n') + 1)).toEqual(end);
    expect(await redis.getBuffer('n:blob')).toEqual(inline);
    const waiting = await redis.hmget('n:offsets', 'bytes:changes', 'bytes:inbox');
    expect(waiting.map(Number)).toEqual([batches[1]?.length, 2 * (inline?.length ?? 0)]);
    expect(await redis.keys('*upgrading')).toEqual([]);
  }
});
