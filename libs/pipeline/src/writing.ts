import { setImmediate } from 'node:timers/promises';
import { getOrCreate } from '@linepulse/base';
import type { Codec } from '@linepulse/codecs';
import { type OutboxBatch, oneAtATime } from '@linepulse/engine';
import { floorTo, HOUR } from '@linepulse/model';
import { Offsets } from './offsets.ts';
import { type Output, outboxOf } from './output.ts';
import type { Runtime } from './runtime.ts';
import type { Backlog, Destination, Gathering, Statistic, Writer } from './statistic.ts';

/** Each statistic's part of a network's outbox, and how long until its writer has something to do. */
export async function readBacklogs(runtime: Runtime, network: string, statistics: Statistic[]) {
  const batches = await outboxOf(runtime.broker, network).list();
  const offsets = await Offsets.read(runtime.broker, network);
  return statistics.map(({ name, writer }) => {
    const backlog: Backlog = { runtime, network, offsets, batches: batches.filter(({ kind }) => kind === name) };
    return { name, writer, backlog, waitMs: writer.dueAtMs(backlog) - runtime.clock() };
  });
}

const caughtUpKey = ({ broker }: Runtime, network: string) => broker.keys(network).named('writer:caught-up');

/** Notes that the writer has stored all that was due at `atMs`. Health tells by this whether it keeps up. */
export async function noteWriterCaughtUp(runtime: Runtime, network: string, atMs: number): Promise<void> {
  await runtime.broker.redis.set(caughtUpKey(runtime, network), atMs, 'EX', HOUR);
}

export const readWriterCaughtUpMs = async (runtime: Runtime, network: string): Promise<number | null> =>
  JSON.parse((await runtime.broker.redis.get(caughtUpKey(runtime, network))) ?? 'null');

/** For a reader of the database: stores the rows of a statistic that are still gathering in Redis. */
export async function flushOutbox(runtime: Runtime, network: string, statistic: Statistic): Promise<void> {
  for (const { writer, backlog } of await readBacklogs(runtime, network, [statistic]))
    await writer.write(backlog, true);
}

const MANY_ROWS = 10_000;

interface BulkRows<Rows> {
  kind: string;
  /** Rows gather by spans of event time this long. A span is written when a later one begins, or as long after its own start. */
  spanSeconds: number;
  /**
   * A longer span for the embedded database. Only Linepulse reads that, and it stores what is waiting before it does.
   * It is waited out only where there are many rows.
   */
  embeddedSpanSeconds?: number;
  /** Of encoded rows. It bounds the memory that one call of `store` takes. */
  maxBytes: number;
  /** An import stores this many rows at once. */
  gatheredRows?: number;
  codec: Codec<Rows>;
  count(rows: Rows): number;
  /** Rows may come twice, and after later ones, so neither may change what is stored. */
  store(runtime: Destination['runtime'], network: string, rows: Rows[]): Promise<void>;
}

/** The usual writer: rows gather for a while, and are stored together. */
export function bulkWriter<Rows>(options: BulkRows<Rows>) {
  const { kind, spanSeconds, embeddedSpanSeconds = spanSeconds, maxBytes, codec, count, store } = options;
  const { gatheredRows = 20_000 } = options;
  // Every network's span ends at the same moment, and writes side by side would leave the polls no turn.
  const turns = new WeakMap<object, ReturnType<typeof oneAtATime>>();

  function timesDue({ runtime, batches }: Backlog): [OutboxBatch, number][] {
    const waitOf = ({ rows }: OutboxBatch) =>
      runtime.embedded?.database && rows >= MANY_ROWS ? embeddedSpanSeconds : spanSeconds;
    return batches
      .toSorted((a, b) => Number(a.name) - Number(b.name))
      .map((batch, index) => [batch, index < batches.length - 1 ? 0 : batch.openedAtMs + waitOf(batch) * 1000]);
  }

  const writer: Writer = {
    dueAtMs: (backlog) => timesDue(backlog)[0]?.[1] ?? Number.POSITIVE_INFINITY,
    async write(backlog, isFlush) {
      const { runtime, network } = backlog;
      const inTurn = getOrCreate(turns, runtime.db, oneAtATime);
      for (const [batch, dueAtMs] of timesDue(backlog)) {
        if (!isFlush && dueAtMs > runtime.clock()) return;
        await inTurn(() =>
          outboxOf(runtime.broker, network).empty(batch, { maxEntries: 10_000, maxBytes }, async (loads) => {
            const rows: Rows[] = [];
            // Polls and requests are served by the same thread.
            for (const { bytes } of loads) rows.push(await setImmediate(codec.decode(bytes)));
            return store(runtime, network, rows);
          }),
        );
      }
    },
    gather({ runtime, network }): Gathering<Rows> {
      const gathered: Rows[] = [];
      let total = 0;
      return {
        add(rows) {
          gathered.push(rows);
          total += count(rows);
        },
        async store(isEnd) {
          if (total < (isEnd ? 1 : gatheredRows)) return;
          total = 0;
          await store(runtime, network, gathered.splice(0));
        },
      };
    },
  };

  function send(output: Output, time: number, rows: Rows): void {
    if (count(rows) === 0) return;
    const name = String(floorTo(time, output.isEmbedded ? embeddedSpanSeconds : spanSeconds));
    if (output.keep) output.keep(kind, rows, time);
    else output.send({ kind, name }, { rows: count(rows), bytes: codec.encode(rows) });
  }
  return { ...writer, send };
}
