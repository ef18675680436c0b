import { type Filter, passes } from '../live/filter.ts';
import { identityOf } from '../live/items.ts';
import type { Update } from '../live/state.ts';
import { type Cursor, cursorText } from './cursor.ts';
import { changeMessage, type Message } from './message.ts';

/** An update, with the two messages that it can become. */
export class Notice {
  #asItIs: Message | undefined;
  #asLeaving: Message | undefined;

  constructor(
    private readonly update: Omit<Update, 'offset'>,
    private readonly time: string,
    private readonly cursor: Cursor,
  ) {}

  /** What a client with this filter is told, if anything. An entity that leaves the filter goes `missing`. */
  messageFor(filter: Filter): Message | undefined {
    const { kind, item, before } = this.update;
    if (kind !== 'missing' && passes(filter, item)) {
      this.#asItIs ??= changeMessage(cursorText(this.cursor), this.time, kind, item);
      return this.#asItIs;
    }
    if (!before || !passes(filter, before)) return undefined;
    this.#asLeaving ??= changeMessage(cursorText(this.cursor), this.time, 'missing', item);
    return this.#asLeaving;
  }
}

export function messagesFor(filter: Filter, notices: readonly Notice[]): Message[] {
  const messages = [];
  for (const notice of notices) {
    const message = notice.messageFor(filter);
    if (message) messages.push(message);
  }
  return messages;
}

/** Leaves out each message about a vehicle that a later one replaces. */
export function latestPerVehicle(messages: readonly Message[]): Message[] {
  const latest = new Map<string | Message, Message>();
  for (const message of messages) {
    const { content } = message;
    const subject = 'entity' in content && content.entity === 'vehicle' ? identityOf(content) : message;
    // It moves to the end, so that cursors stay in order.
    latest.delete(subject);
    latest.set(subject, message);
  }
  return [...latest.values()];
}
