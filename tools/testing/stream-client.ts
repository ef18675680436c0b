import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { PATIENTLY } from './pipeline.ts';
import { serverEvents } from './server-events.ts';

export interface StreamMessage {
  cursor: string;
  kind: string;
  feed?: string;
  entity?: string;
  key?: string;
  reason?: string;
  value?: Record<string, unknown>;
}

export type Transport = 'websocket' | 'sse';

/** A consumer of the change stream that keeps its state and its cursor from one connection to the next. */
export class StreamClient {
  readonly state = new Map<string, Record<string, unknown>>();
  /** Those of the latest connection. */
  messages: StreamMessage[] = [];
  cursor: string | undefined;
  isOpen = false;
  #hangUp = () => {};
  #room = 0;

  constructor(
    readonly query = '',
    readonly transport: Transport = 'websocket',
  ) {
    onTestFinished(() => this.disconnect());
  }

  /** @param room how many messages to take before hanging up */
  connect(apiUrl: string, room = Infinity): this {
    this.disconnect();
    const url = new URL(`${apiUrl}/api/v1/networks/city/changes?${this.query}`);
    const messages: StreamMessage[] = [];
    const isCurrent = () => this.isOpen && this.messages === messages;
    const take = (json: string) => isCurrent() && this.#take(JSON.parse(json));
    const end = () => isCurrent() && this.disconnect();
    Object.assign(this, { messages, isOpen: true });
    this.#room = room;
    if (this.transport === 'websocket') {
      if (this.cursor) url.searchParams.set('cursor', this.cursor);
      const socket = new WebSocket(url)
        .on('message', (data) => take(String(data)))
        .on('error', end)
        .on('close', end);
      this.#hangUp = () => socket.terminate();
    } else {
      const request = new AbortController();
      const read = async () => {
        for await (const json of serverEvents(url, this.cursor, request.signal)) take(json);
      };
      read().then(end, end);
      this.#hangUp = () => request.abort();
    }
    return this;
  }

  disconnect(): void {
    this.isOpen = false;
    this.#hangUp();
  }

  /** Waits for a number of messages on this connection, and gives each as its kind and key. */
  async told(count: number): Promise<string[]> {
    await expect.poll(() => this.messages.length, PATIENTLY).toBeGreaterThanOrEqual(count);
    return this.messages.map(({ kind, key }) => (key === undefined ? kind : `${kind} ${key}`));
  }

  #take(message: StreamMessage): void {
    const { kind, entity, feed, key, value } = message;
    if (kind === 'reset') this.state.clear();
    if (kind === 'missing' || kind === 'removed') this.state.delete(`${entity} ${feed} ${key}`);
    if (value && (kind === 'added' || kind === 'changed')) this.state.set(`${entity} ${feed} ${key}`, value);
    const held = kind === 'heartbeat' && this.state.get(`${entity} ${feed} ${key}`);
    if (held) this.state.set(`${entity} ${feed} ${key}`, { ...held, asOf: value?.asOf });
    this.cursor = message.cursor;
    if (this.messages.push(message) >= this.#room) this.disconnect();
  }
}
