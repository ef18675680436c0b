import { HFP_LIMITS, type RawMessage } from '@linepulse/hfp';

const OVERHEAD_BYTES = 100;
const bytesOf = ({ topic, body }: RawMessage): number => topic.length + body.length + OVERHEAD_BYTES;

/** Messages on their way to Redis. Once it is full the newest are dropped, so that what is kept has no holes. */
export class MessageBuffer {
  /** Since it was last set back. */
  dropped = 0;
  readonly #messages: RawMessage[] = [];
  #bytes = 0;

  constructor(private readonly maxBytes: number) {}

  get size(): number {
    return this.#messages.length;
  }

  add(message: RawMessage): void {
    if (this.#bytes + bytesOf(message) > this.maxBytes) return void this.dropped++;
    this.#messages.push(message);
    this.#bytes += bytesOf(message);
  }

  /** The oldest messages. They stay until they are removed. */
  nextBatch(): RawMessage[] {
    return this.#messages.slice(0, HFP_LIMITS.batchMessages);
  }

  remove(count: number): void {
    for (const message of this.#messages.splice(0, count)) this.#bytes -= bytesOf(message);
  }
}
