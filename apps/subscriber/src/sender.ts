import { randomUUID } from 'node:crypto';
import type { NetworkConfig } from '@linepulse/config';
import type { Commit } from '@linepulse/engine';
import { HFP_LIMITS, HfpReader, type LineLog } from '@linepulse/formats/hfp';
import { toSeconds } from '@linepulse/model';
import {
  archiveIn,
  type FeedRef,
  isBacklogged,
  prepareForArchive,
  type Runtime,
  releaseBody,
} from '@linepulse/pipeline';
import { currentTraceId, inSpan } from '@linepulse/telemetry';
import { Appender, type Outgoing } from './appender.ts';
import type { MessageBuffer } from './buffer.ts';
import type { Status } from './status.ts';

/** A tick stays behind the clock, so that it cuts no snapshot ahead of another replica's batch. */
const TICK_LAG_SECONDS = 3;

export interface SenderParts {
  network: NetworkConfig;
  ref: FeedRef;
  buffer: MessageBuffer;
  status: Status;
}

interface Unconfirmed extends Outgoing {
  onConfirmed?(): Promise<void>;
}

/** Moves a feed's buffered messages to its inbox, in order. A call that fails has lost nothing. */
export class Sender {
  readonly #reader: HfpReader;
  readonly #appender: Appender;
  #number = 0;
  #unconfirmed: Unconfirmed | null = null;

  constructor(
    private readonly runtime: Runtime,
    private readonly parts: SenderParts,
  ) {
    this.#reader = new HfpReader(parts.network.timeZone);
    this.#appender = new Appender(runtime.broker, parts.ref, randomUUID());
  }

  /** Sends what has gathered, unless the workers behind are backlogged. */
  async send(): Promise<void> {
    const { ref, buffer, status } = this.parts;
    await this.#confirm();
    do {
      const isPaused = await isBacklogged(this.runtime.broker, ref.network);
      status.paused(isPaused);
      if (isPaused || buffer.size === 0) return;
      await this.#sendBatch(buffer.nextBatch());
    } while (buffer.size >= HFP_LIMITS.batchMessages);
  }

  /** Sends everything, backlog or not. */
  async flush(): Promise<void> {
    await this.#confirm();
    while (this.parts.buffer.size > 0) await this.#sendBatch(this.parts.buffer.nextBatch());
  }

  /** Sends a batch of no messages. It carries the status, and lets vehicles leave a feed that has gone quiet. */
  async tick(): Promise<void> {
    const nowMs = this.runtime.clock();
    // Time must not pass the messages that still wait.
    const until = this.parts.buffer.size > 0 ? 0 : toSeconds(nowMs) - TICK_LAG_SECONDS;
    const batch = { reports: [], errors: [], skipped: 0, until };
    await this.#append({ batch, receivedAtMs: nowMs, alongside: this.parts.status.take() });
  }

  #sendBatch(messages: LineLog): Promise<void> {
    const span = { ...this.parts.ref, parent: null, attributes: { 'linepulse.messages': messages.count } };
    return inSpan('subscribe', span, async () => this.#append(await this.#batchOf(messages)));
  }

  /** The parsed messages for the differ, with the feed's status and the raw lines for the same commit. */
  async #batchOf(messages: LineLog): Promise<Omit<Unconfirmed, 'number'>> {
    const { ref, status } = this.parts;
    const timetables = await this.runtime.timetables.inUse(ref.network);
    // First, so that the messages are read as a replay of the archive will find them.
    const bytes = messages.toBytes();
    const lines = prepareForArchive(this.runtime, { bytes, gzipped: null });
    const batch = this.#reader.read(messages, timetables);
    const [receivedAtMs, lastReceivedAtMs] = messages.receivedAtMs;
    status.accepted(lastReceivedAtMs, batch.until, currentTraceId());
    const due = this.#reader.dueReview();
    const review = due && status.reviewed(due);
    const writeStatus = status.take();
    const timetableIds = timetables.map(({ id }) => id);
    const record = { feed: ref.feed, format: 'hfp', time: batch.until, receivedAtMs, timetableIds } as const;
    const alongside = async (commit: Commit) => {
      writeStatus(commit);
      await archiveIn(commit, this.runtime, ref.network, record, lines);
    };
    const onConfirmed = () => {
      this.parts.buffer.removeBatch();
      return releaseBody(bytes, lines);
    };
    return { batch, receivedAtMs, review, alongside, onConfirmed };
  }

  #append(outgoing: Omit<Unconfirmed, 'number'>): Promise<void> {
    this.#unconfirmed = { ...outgoing, number: ++this.#number };
    return this.#confirm();
  }

  async #confirm(): Promise<void> {
    const outgoing = this.#unconfirmed;
    if (!outgoing) return;
    await this.#appender.append(outgoing);
    this.#unconfirmed = null;
    await outgoing.onConfirmed?.();
  }
}
