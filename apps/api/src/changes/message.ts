/// <reference path="./ws.d.ts" />
import { CHANGE_KINDS, type ChangeKind, ENTITY_TYPES } from '@linepulse/model';
import { Sender } from 'ws';
import { z } from 'zod';
import { instant } from '../http/fields.ts';
import type { Item } from '../live/items.ts';
import { alertSchema, tripSchema, vehicleSchema } from '../live/shapes.ts';

const changeSchema = z.object({
  cursor: z.string(),
  feed: z.string(),
  time: instant.describe('The time of the snapshot that brought it.'),
  entity: z.enum(ENTITY_TYPES),
  key: z.string(),
  kind: z.enum(CHANGE_KINDS),
  value: z.union([tripSchema, vehicleSchema, alertSchema]),
});

const signalSchema = z.object({
  cursor: z.string(),
  kind: z.enum(['reset', 'synced', 'keepalive', 'closed']),
  reason: z.string().optional(),
});

export const messageSchema = z.union([changeSchema, signalSchema]).meta({ id: 'StreamMessage' });

type Content = z.output<typeof messageSchema>;

const TEXT_FRAME = { fin: true, opcode: 1, mask: false, readOnly: true };

/** It is turned into bytes once, however many clients get it. */
export class Message {
  #frame: Buffer | undefined;
  #event: Buffer | undefined;

  constructor(readonly content: Content) {}

  /** As a WebSocket frame. */
  get frame(): Buffer {
    this.#frame ??= Buffer.concat(Sender.frame(Buffer.from(JSON.stringify(this.content)), TEXT_FRAME));
    return this.#frame;
  }

  /** As a server-sent event. JSON holds no line break, and neither does a cursor. */
  get event(): Buffer {
    this.#event ??= Buffer.from(`id: ${this.content.cursor}\ndata: ${JSON.stringify(this.content)}\n\n`);
    return this.#event;
  }
}

/** @param time in ISO 8601 */
export const changeMessage = (cursor: string, time: string, kind: ChangeKind, { feed, entity, key, value }: Item) =>
  new Message({ cursor, feed, time, entity, key, kind, value });
