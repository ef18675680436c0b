import { randomUUID } from 'node:crypto';
import { Commit } from '@linepulse/engine';
import { HFP, HFP_LIMITS, type HfpBatch, type HfpReader, type LineLog } from '@linepulse/formats/hfp';
import { type FeedReview, toSeconds } from '@linepulse/model';
import {
  appendToInbox,
  archiveIn,
  compress,
  type FeedRef,
  holdBody,
  holdOrRelease,
  isBacklogged,
  prepareForArchive,
  type Runtime,
  releaseBody,
} from '@linepulse/pipeline';
import { currentTraceId, inSpan } from '@linepulse/telemetry';
import type { MessageBuffer } from './buffer.ts';
import type { Status } from './status.ts';

/** A tick stays behind the clock, so that it cuts no snapshot ahead of another replica's batch. */
const TICK_LAG_SECONDS = 3;
const FORGET_AFTER_MS = 86_400_000;
const LONGEST_HELD_GAP_MS = 60_000;
const LAST_BATCH = 'batch';
/** In the feed's source hash: how far the ticks of all replicas have moved its time. */
const TICKED_UNTIL = 'ticked-until';
const NO_LINES = { bytes: Buffer.alloc(0), gzipped: null };

interface Outgoing {
  /** Null while nothing may be passed on, because the network's first timetable is awaited. */
  batch: HfpBatch | null;
  receivedAtMs: number;
  /** Nothing that was received before this is left to be stored. */
  storedUntilMs: number;
  review?: FeedReview;
  timetableIds?: string[];
  /** Adds to the batch's commit what a replay will need. */
  keep?(commit: Commit, tickedUntil: number): unknown;
  onStored?(): Promise<void>;
}

/** Moves a feed's buffered messages to its inbox, in order and once each. A call that fails has lost nothing. */
export class Sender {
  /** Hash: the id of this replica's last stored batch. It fences a repeat, where only the reply was lost. */
  readonly #key: string;
  readonly #sourceKey: string;
  #lastId: string | null = null;
  #heldUntilMs: number | null = null;
  #unconfirmed: (Outgoing & { id: string; writeStatus(commit: Commit): void }) | null = null;

  constructor(
    private readonly runtime: Runtime,
    private readonly ref: FeedRef,
    private readonly reader: HfpReader,
    private readonly buffer: MessageBuffer,
    private readonly status: Status,
  ) {
    this.#key = runtime.broker.keys(ref.network).named(`feed:${ref.feed}:appended:${randomUUID()}`);
    this.#sourceKey = runtime.broker.keys(ref.network).source(ref.feed);
  }

  /** Sends what has gathered, unless the workers behind are backlogged. */
  async send(): Promise<void> {
    await this.#confirm();
    do {
      const isPaused = await isBacklogged(this.runtime.broker, this.ref.network);
      this.status.paused(isPaused);
      if (isPaused || this.buffer.size === 0) return;
      await this.#sendBatch(this.buffer.nextBatch());
    } while (this.buffer.size >= HFP_LIMITS.batchMessages);
  }

  /** Sends everything, backlog or not. */
  async flush(): Promise<void> {
    await this.#confirm();
    while (this.buffer.size > 0) await this.#sendBatch(this.buffer.nextBatch());
  }

  /** Sends a batch of no messages. It carries the status, and lets vehicles leave a feed that has gone quiet. */
  async tick(): Promise<void> {
    const { runtime, ref } = this;
    const receivedAtMs = runtime.clock();
    // While the timetable cannot be had, the status must still get out.
    const isHolding = await holdOrRelease(runtime, ref).catch(() => true);
    const storedUntilMs = () => (this.buffer.size > 0 ? 0 : receivedAtMs);
    if (isHolding) return this.#append({ batch: null, receivedAtMs, storedUntilMs: storedUntilMs() });
    this.status.planned(await runtime.timetables.inUse(ref.network).catch(() => []));
    // Time must not pass the messages that still wait.
    const until = this.buffer.size > 0 ? 0 : toSeconds(receivedAtMs) - TICK_LAG_SECONDS;
    await this.#append({
      batch: { reports: [], errors: [], skipped: 0, until },
      receivedAtMs,
      storedUntilMs: storedUntilMs(),
      keep: (commit, tickedUntil) => commit.add('HSET', this.#sourceKey, TICKED_UNTIL, Math.max(until, tickedUntil)),
    });
  }

  #sendBatch(messages: LineLog): Promise<void> {
    const { runtime, ref, buffer, status } = this;
    return inSpan(
      'subscribe',
      { ...ref, parent: null, attributes: { 'linepulse.messages': messages.count } },
      async () => {
        if (await holdOrRelease(runtime, ref)) return this.#hold(messages);
        const timetables = await runtime.timetables.inUse(ref.network);
        // First, so that the messages are read as a replay of the archive will find them.
        const bytes = messages.toBytes();
        const lines = prepareForArchive(runtime, { bytes, gzipped: null });
        const batch = this.reader.read(messages, timetables);
        const [receivedAtMs, lastReceivedAtMs] = messages.receivedAtMs;
        status.accepted(lastReceivedAtMs, batch.until, currentTraceId());
        const leftOut = batch.skipped + batch.errors.length;
        status.heard(messages.count - leftOut, leftOut);
        const due = this.reader.dueReview();
        if (due) status.planned(timetables);
        const timetableIds = timetables.map(({ id }) => id);
        const record = { feed: ref.feed, format: HFP.name, time: batch.until, receivedAtMs, timetableIds };
        const keep = async (commit: Commit, tickedUntil: number) => {
          // A tick matters to a replay only where it has overtaken messages, as those of a replica that was frozen.
          if (tickedUntil > toSeconds(receivedAtMs)) {
            const tick = { ...record, time: tickedUntil };
            await archiveIn(commit, runtime, ref.network, tick, prepareForArchive(runtime, NO_LINES));
          }
          await archiveIn(commit, runtime, ref.network, record, lines);
        };
        const onStored = () => {
          buffer.removeBatch();
          return releaseBody(bytes, lines);
        };
        await this.#append({
          batch,
          receivedAtMs,
          storedUntilMs: lastReceivedAtMs,
          timetableIds,
          review: due && status.reviewed(due, receivedAtMs),
          keep,
          onStored,
        });
      },
    );
  }

  async #hold(messages: LineLog): Promise<void> {
    const { runtime, ref, buffer, status } = this;
    const gzipped = await compress(messages.toBytes());
    const [receivedAtMs, lastReceivedAtMs] = messages.receivedAtMs;
    const record = { feed: ref.feed, format: HFP.name, time: toSeconds(lastReceivedAtMs), receivedAtMs };
    const seconds = Math.min(lastReceivedAtMs - (this.#heldUntilMs ?? receivedAtMs), LONGEST_HELD_GAP_MS) / 1000;
    this.#heldUntilMs = lastReceivedAtMs;
    status.accepted(lastReceivedAtMs, record.time, currentTraceId());
    const keep = (commit: Commit) => holdBody(commit, runtime, ref, record, gzipped, seconds);
    await this.#append({
      batch: null,
      receivedAtMs,
      storedUntilMs: lastReceivedAtMs,
      keep,
      onStored: async () => buffer.removeBatch(),
    });
  }

  #append(outgoing: Outgoing): Promise<void> {
    this.#unconfirmed = { ...outgoing, id: randomUUID(), writeStatus: this.status.take(outgoing.storedUntilMs) };
    return this.#confirm();
  }

  async #confirm(): Promise<void> {
    if (!this.#unconfirmed) return;
    const { broker } = this.runtime;
    const { id, batch, receivedAtMs, review, timetableIds, writeStatus, keep, onStored } = this.#unconfirmed;
    const entry = batch && { message: { type: 'hfp', batch } as const, receivedAtMs, review, timetableIds };
    while (this.#lastId !== id) {
      const commit = new Commit().expect(this.#key, LAST_BATCH, this.#lastId).add('HSET', this.#key, LAST_BATCH, id);
      writeStatus(commit.add('PEXPIRE', this.#key, FORGET_AFTER_MS));
      const tickedUntil = await broker.redis.hget(this.#sourceKey, TICKED_UNTIL);
      await keep?.(commit.expect(this.#sourceKey, TICKED_UNTIL, tickedUntil), Number(tickedUntil));
      const isStored = await (entry ? appendToInbox(broker, this.ref, entry, commit) : commit.run(broker.redis));
      this.#lastId = isStored ? id : await broker.redis.hget(this.#key, LAST_BATCH);
    }
    this.#unconfirmed = null;
    await onStored?.();
  }
}
