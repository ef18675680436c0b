import { range } from '@linepulse/base';
import { plainJson } from '@linepulse/codecs';
import { Commit } from '@linepulse/engine';
import { MINUTE } from '@linepulse/model';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { outputsOf } from './output.ts';
import { bulkWriter, flushOutbox, readBacklogs } from './writing.ts';

const runtimes = useRuntimes();

it.each([
  { where: 'a server', database: false, rows: 20_000, storedAt: 5 },
  { where: 'the embedded database, when they are few', database: true, rows: 100, storedAt: 5 },
  { where: 'the embedded database, when they are many', database: true, rows: 20_000, storedAt: 15 },
])('stores rows in $where after $storedAt minutes, or for a reader at once', async ({ database, rows, storedAt }) => {
  let minute = 0;
  const clock = () => (T + minute * MINUTE) * 1000;
  const runtime = await runtimes.open({ databaseUrl: 'postgres://unused', clock, embedded: { redis: true, database } });
  const writes: number[] = [];
  const writer = bulkWriter<number>({
    kind: 'rows',
    spanSeconds: 5 * MINUTE,
    embeddedSpanSeconds: 15 * MINUTE,
    maxBytes: 2 ** 20,
    codec: plainJson(),
    count: (count) => count,
    store: async () => void writes.push(minute),
  });
  const statistic = { name: 'rows', writer, history: [] };
  async function send(): Promise<void> {
    const output = outputsOf(runtime, 'city')(new Commit());
    writer.send(output, clock() / 1000, rows);
    await output.commit.run(runtime.broker.redis);
  }

  await send();
  for (minute of range(20)) {
    for (const { backlog } of await readBacklogs(runtime, 'city', [statistic])) await writer.write(backlog, false);
  }
  await send();
  await flushOutbox(runtime, 'city', statistic);
  expect(writes).toEqual([storedAt, 19]);
});
