import { Message } from './message.ts';
import type { Sink } from './sinks.ts';

const MESSAGES_PER_WRITE = 200;

/** Writes to a client no faster than it reads, and gives up on one that has stopped reading. */
export class Outlet {
  readonly #closing = new AbortController();
  readonly closed = this.#closing.signal;
  #stopWaiting: (() => void) | undefined;

  /** @param cursor the last that the client has had */
  constructor(
    private readonly sink: Sink,
    private readonly stallMs: number,
    private cursor: string,
  ) {
    this.closed.addEventListener('abort', () => this.#stopWaiting?.());
    sink.onClose(() => this.#closing.abort());
  }

  async send(messages: readonly Message[]): Promise<void> {
    for (let first = 0; first < messages.length && !this.closed.aborted; first += MESSAGES_PER_WRITE) {
      const chunk = messages.slice(first, first + MESSAGES_PER_WRITE);
      this.cursor = chunk.at(-1)?.content.cursor ?? this.cursor;
      const stall = setTimeout(() => this.cutOff('The client was too slow: it stopped reading.'), this.stallMs);
      await new Promise<void>((resolve) => {
        this.#stopWaiting = resolve;
        this.sink.write(chunk).then(resolve);
      });
      clearTimeout(stall);
    }
  }

  cutOff(reason: string): void {
    if (this.closed.aborted) return;
    this.#closing.abort();
    this.sink.end(new Message({ cursor: this.cursor, kind: 'closed', reason }), reason);
  }
}
