import { at } from '@linepulse/base';
import { HFP_LIMITS, LineLog, MAX_BODY_BYTES } from '@linepulse/formats/hfp';

/** Its time of receipt, and the numbers that find it. */
const OVERHEAD_BYTES = 60;
/** A batch has a little more room than the last took, so that it seldom has to grow. */
const HEADROOM = 1.125;

/** Messages on their way to Redis. Once it is full the newest are dropped, so that what is kept has no holes. */
export class MessageBuffer {
  /** Since it was last set back. */
  dropped = 0;
  size = 0;
  /** Oldest first. */
  readonly #batches: { lines: LineLog; bytes: number }[] = [];
  #open: { lines: LineLog; bytes: number } | undefined;
  #bytes = 0;
  #expectedBytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** Says whether there was room. */
  add(receivedAtMs: number, topic: string, payload: Buffer): boolean {
    const bytes = topic.length + Math.min(payload.length, MAX_BODY_BYTES) + OVERHEAD_BYTES;
    if (this.#bytes + bytes > this.maxBytes) {
      this.dropped++;
      return false;
    }
    if (!this.#open) {
      this.#open = { lines: new LineLog(this.#expectedBytes), bytes: 0 };
      this.#batches.push(this.#open);
    }
    this.#open.lines.add(receivedAtMs, topic, payload);
    this.#open.bytes += bytes;
    this.#bytes += bytes;
    this.size++;
    if (this.#open.lines.count === HFP_LIMITS.batchMessages) this.#close();
    return true;
  }

  /** The oldest messages, of which there must be some. They stay until they are removed. */
  nextBatch(): LineLog {
    if (this.#batches[0] === this.#open) this.#close();
    return at(this.#batches, 0).lines;
  }

  removeBatch(): void {
    const { lines, bytes } = at(this.#batches.splice(0, 1), 0);
    this.size -= lines.count;
    this.#bytes -= bytes;
  }

  #close(): void {
    this.#expectedBytes = Math.ceil(HEADROOM * (this.#open?.lines.byteLength ?? 0));
    this.#open = undefined;
  }
}
