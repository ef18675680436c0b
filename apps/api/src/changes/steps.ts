import { at, getOrCreate } from '@linepulse/model';
import type { Filter } from '../live/filter.ts';
import type { Step } from '../live/mirror.ts';
import { cursorText } from './cursor.ts';
import { Message } from './message.ts';
import { messagesFor, Notice } from './select.ts';

/** A step's notices, grouped so that a client need not look at those of other lines or entities. */
class Bulletin {
  readonly #notices: Notice[] = [];
  /** Places in `#notices`, by `line <id>`, `any line` and entity. */
  readonly #groups = new Map<string, number[]>();

  constructor({ from, to, time, updates }: Step) {
    for (const [place, update] of updates.entries()) {
      const { item, before, offset } = update;
      this.#notices.push(new Notice(update, time, { settled: from, reached: { entry: to.entry, offset } }));
      for (const group of [item.entity, ...groupsOfLines(item.lines), ...groupsOfLines(before?.lines ?? [])]) {
        const places = getOrCreate(this.#groups, group, () => []);
        if (places.at(-1) !== place) places.push(place);
      }
    }
  }

  /** In order, those that may concern a filter. */
  noticesFor({ line, entity }: Filter): Notice[] {
    const groups = line ? [...groupsOfLines([...line]), ...groupsOfLines('any')] : entity;
    if (!groups) return this.#notices;
    const lists = groups.map((group) => this.#groups.get(group) ?? []);
    const places = lists.length === 1 ? at(lists, 0) : [...new Set(lists.flat())].sort((a, b) => a - b);
    return places.map((place) => at(this.#notices, place));
  }
}

const groupsOfLines = (lines: readonly string[] | 'any'): string[] =>
  lines === 'any' ? ['any line'] : lines.map((id) => `line ${id}`);

const bulletins = new WeakMap<Step, Bulletin>();

/** A client's part of a step. Its last message says that the step is over, so that a resume repeats none of it. */
export function messagesOfStep(filter: Filter, step: Step): Message[] {
  const bulletin = bulletins.get(step) ?? new Bulletin(step);
  bulletins.set(step, bulletin);
  const messages = messagesFor(filter, bulletin.noticesFor(filter));
  const last = messages.pop();
  if (last) messages.push(new Message(cursorText({ settled: step.to }), last.content));
  return messages;
}
