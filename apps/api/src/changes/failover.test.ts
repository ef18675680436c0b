import { startDiffer } from '@linepulse/differ';
import { serveApi } from '@linepulse/tools/testing/api';
import { aSnapshot, aTrip, EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { PATIENTLY, publish } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { startRedisBehindOneAddress } from '@linepulse/tools/testing/services/failover';
import { freePort } from '@linepulse/tools/testing/services/ports';
import { ask } from '@linepulse/tools/testing/services/redis';
import { StreamClient } from '@linepulse/tools/testing/stream-client';
import { expect, it, onTestFinished } from 'vitest';

const runtimes = useRuntimes();

it('leaves an old primary that has fallen behind, so a client of another process resumes without a reset', async () => {
  const redis = await startRedisBehindOneAddress();
  onTestFinished(redis.stop);
  const reader = await runtimes.open({ redisUrl: redis.url });
  const readingApi = await serveApi(reader);
  expect(await readingApi.list('trips')).toEqual([]);

  const old = redis.primary();
  await redis.failOver();
  // It goes on answering reads, from what it had.
  await ask(old.url, 'REPLICAOF', '127.0.0.1', await freePort());

  const writer = await runtimes.open(reader.options);
  await writer.start(startDiffer);
  const next = (seconds: number) =>
    publish(writer, aSnapshot(EIGHT_O_CLOCK + seconds, { trips: [aTrip('t', { delay: seconds })] }));
  await next(0);
  const client = new StreamClient();
  await client.connect((await serveApi(writer)).url, 2).told(2);
  await next(10);

  await expect.poll(() => readingApi.list('trips'), PATIENTLY).toMatchObject([{ delay: 10 }]);
  expect(await client.connect(readingApi.url).told(2)).toEqual(['changed t~20260105', 'synced']);
});
