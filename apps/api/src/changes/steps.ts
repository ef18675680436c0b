import { at, getOrCreate, joined } from '@linepulse/base';
import { isoTime } from '@linepulse/model';
import { type Filter, passes } from '../live/filter.ts';
import { identityOf, type Scope } from '../live/items.ts';
import type { Step } from '../live/mirror.ts';
import type { Update } from '../live/state.ts';
import { type Cursor, cursorText } from './cursor.ts';
import { changeMessage, Message } from './message.ts';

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

export const messagesFor = (filter: Filter, notices: readonly Notice[]): Message[] =>
  notices.map((notice) => notice.messageFor(filter)).filter((message) => message !== undefined);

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

/** A step's notices, grouped so that a client need not look at those of other lines or entities. */
class Bulletin {
  readonly #notices: Notice[];
  /** Places in `#notices`. Null stands for what concerns any line. */
  readonly #byLine = new Map<string | null, number[]>();
  readonly #byEntity = new Map<string, number[]>();

  constructor({ from, to, time, updates }: Step) {
    const spelt = isoTime(time);
    this.#notices = updates.map((update, place) => {
      const { item, before, offset } = update;
      list(this.#byEntity, item.entity, place);
      for (const line of linesOf(item)) list(this.#byLine, line, place);
      if (before) for (const line of linesOf(before)) list(this.#byLine, line, place);
      return new Notice(update, spelt, { settled: from, reached: { entry: to.entry, offset } });
    });
  }

  /** In order, those that may concern a filter. */
  noticesFor({ line, entity }: Filter): Notice[] {
    const groups = line
      ? [...line, null].map((id) => this.#byLine.get(id))
      : entity?.map((id) => this.#byEntity.get(id));
    if (!groups) return this.#notices;
    const lists = groups.filter((places) => places !== undefined);
    const places = lists.length === 1 ? at(lists, 0) : [...new Set(joined(lists))].sort((a, b) => a - b);
    return places.map((place) => at(this.#notices, place));
  }
}

const linesOf = ({ lines }: Scope): readonly (string | null)[] => (lines === 'any' ? [null] : lines);

function list<Key>(groups: Map<Key, number[]>, key: Key, place: number): void {
  const places = getOrCreate(groups, key, () => []);
  if (places.at(-1) !== place) places.push(place);
}

const bulletins = new WeakMap<Step, Bulletin>();

/** A client's part of a step. Its last message says that the step is over, so that a resume repeats none of it. */
export function messagesOfStep(filter: Filter, step: Step): Message[] {
  const bulletin = getOrCreate(bulletins, step, () => new Bulletin(step));
  const messages = messagesFor(filter, bulletin.noticesFor(filter));
  const last = messages.pop();
  if (last) messages.push(new Message({ ...last.content, cursor: cursorText({ settled: step.to }) }));
  return messages;
}
