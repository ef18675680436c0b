import type { NetworkConfig } from '@linepulse/config';
import { HFP_LIMITS, HfpReader, hfpText, type RawMessage } from '@linepulse/hfp';
import { at, toSeconds } from '@linepulse/model';
import { type Commit, type FeedRef, isBacklogged } from '@linepulse/queues';
import { archiveIn, prepareForArchive, type Runtime } from '@linepulse/runtime';
import { currentTraceId, inSpan } from '@linepulse/telemetry';
import { Appender, type Outgoing } from './appender.ts';
import type { MessageBuffer } from './buffer.ts';
import type { Status } from './status.ts';

/** A tick stays behind the clock, so that it cuts no snapshot ahead of another replica's batch. */
const TICK_LAG_SECONDS = 3;

export interface SenderParts {
  network: NetworkConfig;
  ref: FeedRef;
  replica: string;
  buffer: MessageBuffer;
  status: Status;
}

/** Moves a feed's buffered messages to its inbox, in order. A call that fails has lost nothing. */
export class Sender {
  readonly #reader: HfpReader;
  readonly #appender: Appender;
  #number = 0;
  #unconfirmed: (Outgoing & { messageCount: number }) | null = null;

  constructor(
    private readonly runtime: Runtime,
    private readonly parts: SenderParts,
  ) {
    this.#reader = new HfpReader(parts.network.timeZone);
    this.#appender = new Appender(runtime.broker, parts.ref, parts.replica);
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
    await this.#append({ batch, receivedAtMs: nowMs, alongside: this.parts.status.take() }, 0);
  }

  #sendBatch(messages: RawMessage[]): Promise<void> {
    const span = { ...this.parts.ref, parent: null, attributes: { 'linepulse.messages': messages.length } };
    return inSpan('subscribe', span, async () => this.#append(await this.#batchOf(messages), messages.length));
  }

  /** The parsed messages for the differ, with the feed's status and the raw lines for the same commit. */
  async #batchOf(messages: RawMessage[]): Promise<Omit<Outgoing, 'number'>> {
    const { ref, status } = this.parts;
    const timetables = await this.runtime.timetables.inUse(ref.network);
    const batch = this.#reader.read(messages, timetables);
    const { receivedAtMs } = at(messages, 0);
    status.accepted(at(messages, messages.length - 1).receivedAtMs, batch.until, currentTraceId());
    const due = this.#reader.dueReview();
    const review = due && status.reviewed(due);
    const writeStatus = status.take();
    const timetableIds = timetables.map(({ id }) => id);
    const record = { feed: ref.feed, format: 'hfp', time: batch.until, receivedAtMs, timetableIds } as const;
    const lines = prepareForArchive(this.runtime, { bytes: Buffer.from(hfpText(messages)), gzipped: null });
    const alongside = async (commit: Commit) => {
      writeStatus(commit);
      await archiveIn(commit, this.runtime, ref.network, record, lines);
    };
    return { batch, receivedAtMs, review, alongside };
  }

  #append(outgoing: Omit<Outgoing, 'number'>, messageCount: number): Promise<void> {
    this.#unconfirmed = { ...outgoing, number: ++this.#number, messageCount };
    return this.#confirm();
  }

  async #confirm(): Promise<void> {
    if (!this.#unconfirmed) return;
    await this.#appender.append(this.#unconfirmed);
    this.parts.buffer.remove(this.#unconfirmed.messageCount);
    this.#unconfirmed = null;
  }
}
