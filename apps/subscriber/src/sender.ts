import { randomUUID } from 'node:crypto';
import { Commit } from '@linepulse/engine';
import { HFP, HFP_LIMITS, type HfpBatch, type HfpReader, type LineLog } from '@linepulse/formats/hfp';
import { type FeedReview, toSeconds } from '@linepulse/model';
import {
  appendToInbox,
  archiveIn,
  type FeedRef,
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
const LAST_BATCH = 'batch';

interface Outgoing {
  batch: HfpBatch;
  receivedAtMs: number;
  review?: FeedReview;
  /** Adds the raw lines to the batch's commit. */
  archive?(commit: Commit): Promise<void>;
  onStored?(): Promise<void>;
}

/** Moves a feed's buffered messages to its inbox, in order and once each. A call that fails has lost nothing. */
export class Sender {
  /** Hash: the id of this replica's last stored batch. It fences a repeat, where only the reply was lost. */
  readonly #key: string;
  #lastId: string | null = null;
  #unconfirmed: (Outgoing & { id: string; writeStatus(commit: Commit): void }) | null = null;

  constructor(
    private readonly runtime: Runtime,
    private readonly ref: FeedRef,
    private readonly reader: HfpReader,
    private readonly buffer: MessageBuffer,
    private readonly status: Status,
  ) {
    this.#key = runtime.broker.keys(ref.network).named(`feed:${ref.feed}:appended:${randomUUID()}`);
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
    const receivedAtMs = this.runtime.clock();
    // Time must not pass the messages that still wait.
    const until = this.buffer.size > 0 ? 0 : toSeconds(receivedAtMs) - TICK_LAG_SECONDS;
    await this.#append({ batch: { reports: [], errors: [], skipped: 0, until }, receivedAtMs });
  }

  #sendBatch(messages: LineLog): Promise<void> {
    const { runtime, ref, buffer, status } = this;
    return inSpan(
      'subscribe',
      { ...ref, parent: null, attributes: { 'linepulse.messages': messages.count } },
      async () => {
        const timetables = await runtime.timetables.inUse(ref.network);
        // First, so that the messages are read as a replay of the archive will find them.
        const bytes = messages.toBytes();
        const lines = prepareForArchive(runtime, { bytes, gzipped: null });
        const batch = this.reader.read(messages, timetables);
        const [receivedAtMs, lastReceivedAtMs] = messages.receivedAtMs;
        status.accepted(lastReceivedAtMs, batch.until, currentTraceId());
        const due = this.reader.dueReview();
        const timetableIds = timetables.map(({ id }) => id);
        const record = { feed: ref.feed, format: HFP.name, time: batch.until, receivedAtMs, timetableIds };
        const archive = (commit: Commit) => archiveIn(commit, runtime, ref.network, record, lines);
        const onStored = () => {
          buffer.removeBatch();
          return releaseBody(bytes, lines);
        };
        await this.#append({ batch, receivedAtMs, review: due && status.reviewed(due), archive, onStored });
      },
    );
  }

  #append(outgoing: Outgoing): Promise<void> {
    this.#unconfirmed = { ...outgoing, id: randomUUID(), writeStatus: this.status.take() };
    return this.#confirm();
  }

  async #confirm(): Promise<void> {
    if (!this.#unconfirmed) return;
    const { broker } = this.runtime;
    const { id, batch, receivedAtMs, review, writeStatus, archive, onStored } = this.#unconfirmed;
    const entry = { message: { type: 'hfp', batch } as const, receivedAtMs, review };
    while (this.#lastId !== id) {
      const commit = new Commit().expect(this.#key, LAST_BATCH, this.#lastId).add('HSET', this.#key, LAST_BATCH, id);
      writeStatus(commit.add('PEXPIRE', this.#key, FORGET_AFTER_MS));
      await archive?.(commit);
      const isStored = await appendToInbox(broker, this.ref, entry, commit);
      this.#lastId = isStored ? id : await broker.redis.hget(this.#key, LAST_BATCH);
    }
    this.#unconfirmed = null;
    await onStored?.();
  }
}
