import type { Socket } from 'node:net';
import type { WebSocket } from '@fastify/websocket';
import type { FastifyReply } from 'fastify';
import { Message } from './message.ts';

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

/** A client's connection. */
export interface Sink {
  /** Resolves when the network has taken the messages. */
  write(messages: readonly Message[]): Promise<void>;
  /** The last message still follows what is waiting, for a client that reads on. */
  end(last: Message, reason: string): void;
  onClose(listener: () => void): void;
}

const TRY_AGAIN_LATER = 1013;
const LINGER_MS = 30_000;

/** It writes to the socket itself, since the library would frame each message anew for each client. */
export function webSocketSink(webSocket: WebSocket, socket: Socket): Sink {
  const write: Sink['write'] = (messages) =>
    new Promise((resolve) => {
      if (webSocket.readyState !== webSocket.OPEN) return resolve();
      socket.write(Buffer.concat(messages.map(({ frame }) => frame)), () => resolve());
    });
  return {
    write,
    end(last, reason) {
      void write([last]);
      webSocket.close(TRY_AGAIN_LATER, reason);
    },
    onClose: (listener) => webSocket.once('close', listener),
  };
}

export function eventStreamSink(reply: FastifyReply): Sink {
  // The last header keeps nginx from holding events back.
  reply.headers({
    'content-type': 'text/event-stream',
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
  });
  const response = reply.hijack().raw;
  for (const [name, value = ''] of Object.entries(reply.getHeaders())) response.setHeader(name, value);
  response.flushHeaders();
  return {
    write: (messages) =>
      new Promise((resolve) => response.write(Buffer.concat(messages.map(({ event }) => event)), () => resolve())),
    end({ event }) {
      response.end(event);
      setTimeout(() => response.destroy(), LINGER_MS).unref();
    },
    onClose: (listener) => (response.closed ? listener() : response.once('close', listener)),
  };
}
