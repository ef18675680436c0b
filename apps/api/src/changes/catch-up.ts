import { isDeepStrictEqual } from 'node:util';
import { compareEntryIds } from '@linepulse/engine';
import { type Change, ENTITY_TYPES, isFromPosition, isLive, isoTime, type Place, tripNameOf } from '@linepulse/model';
import { type ChangeEntry, type Runtime, readChanges } from '@linepulse/pipeline';
import { turnsBetween } from '../live/alerts.ts';
import { type Item, identityOf, listOfLine, type Scope } from '../live/items.ts';
import { streamHolds } from '../live/load.ts';
import type { Mirror, Position } from '../live/mirror.ts';
import { type Entity, type Held, type LiveState, tripFollowedBy } from '../live/state.ts';
import type { Cursor } from './cursor.ts';
import { Notice } from './steps.ts';

/**
 * Brings a client from its cursor to where the mirror stands when this is made. The stream's own changes are replayed.
 * The updates that followed from them were never stored, so at the end, whatever they may have touched is sent as it is.
 */
export class CatchUp {
  readonly #network: string;
  readonly #state: LiveState;
  readonly #target: Position;
  readonly #heldAtTarget: Held[];
  /** What the replay has left the client with; null for an entity that it has deleted. */
  readonly #told = new Map<string, Item | null>();
  readonly #changedTrips = new Set<string>();
  /** Those that positions told of meanwhile, and may have hidden or shown. */
  readonly #placedTrips = new Set<string>();
  /** The earliest time of a replayed entry. */
  #firstTime = Number.POSITIVE_INFINITY;
  #alertsTime: number;
  #cursor: Cursor;
  /** Stays false if the stream no longer has all that the client missed. */
  isComplete = false;

  constructor(
    private readonly runtime: Runtime,
    { network, state, position }: Mirror,
    cursor: Cursor,
  ) {
    this.#network = network.id;
    this.#state = state;
    this.#target = position;
    this.#heldAtTarget = ENTITY_TYPES.flatMap((entity) => Array.from(state.held(entity), (held) => ({ ...held })));
    this.#alertsTime = cursor.settled.alertsTime;
    this.#cursor = cursor;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Notice[]> {
    const { settled, reached } = this.#cursor;
    const holds = (entry: string) => streamHolds(this.runtime, this.#network, entry);
    const isPastTarget = (entry: string) => compareEntryIds(entry, this.#target.entry) > 0;
    if (isPastTarget((reached ?? settled).entry) || (reached && !(await holds(reached.entry)))) return;
    for (let after = settled.entry; after !== this.#target.entry; ) {
      const read = await readChanges(this.runtime.broker, this.#network, after);
      const entries = read.filter(({ id }) => !isPastTarget(id));
      const last = entries.at(-1);
      if (!last || !(await holds(after))) return;
      yield entries.flatMap((entry) => this.#replay(entry));
      after = last.id;
    }
    yield this.#heldAtTarget.flatMap((held) => this.#correct(held) ?? []);
    this.isComplete = true;
  }

  #replay({ id, feed, time, changes }: ChangeEntry): Notice[] {
    const { settled, reached = { entry: settled.entry, offset: 0 } } = this.#cursor;
    const order = compareEntryIds(id, reached.entry);
    const isNew = (index: number) => order > 0 || (order === 0 && index >= reached.offset);
    this.#firstTime = Math.min(this.#firstTime, time);
    return changes.flatMap((change, index) => {
      if (change.entity === 'trip' && isFromPosition(change.value)) this.#placedTrips.add(tripNameOf(change.value));
      if (change.entity === 'trip' && change.kind !== 'heartbeat') this.#changedTrips.add(tripNameOf(change.value));
      if (change.entity === 'alert') this.#alertsTime = Math.min(this.#alertsTime, time);
      if (!isNew(index)) return [];
      this.#cursor = { settled, reached: { entry: id, offset: index + 1 } };
      return this.#tell(feed, change, time);
    });
  }

  #tell(feed: string, change: Change, time: number): Notice {
    const item = this.#state.itemOf(feed, change, time);
    const isShown = this.#state.isShown(feed, change, time);
    const wasAbsent = change.kind === 'added' || change.kind === 'removed';
    const told = wasAbsent ? null : this.#told.get(identityOf(item));
    const before = told === undefined ? widestScope(change, change.from) : told;
    // A client may ignore a heartbeat, and with it any new names that it carries.
    if (change.kind !== 'heartbeat') this.#told.set(identityOf(item), isShown && isLive(change.kind) ? item : null);
    return new Notice({ kind: isShown ? change.kind : 'missing', item, before }, isoTime(time), this.#cursor);
  }

  #correct({ feed, source, item, isShown }: Held): Notice | null {
    const told = this.#told.get(identityOf(item));
    if (told === undefined ? !this.#mayDiffer(source) : isDeepStrictEqual(told, isShown ? item : null)) return null;
    const before = told === undefined ? widestScope(source, null) : told;
    return new Notice(
      { kind: isShown ? 'changed' : 'missing', item, before },
      isoTime(source.entity === 'alert' ? this.#state.alertsTime : this.#state.timeOf(feed)),
      this.#cursor,
    );
  }

  #mayDiffer(source: Entity): boolean {
    if (this.#cursor.settled.namesVersion !== this.#target.namesVersion) return true;
    if (source.entity === 'alert') return turnsBetween(source.value, this.#alertsTime, this.#state.alertsTime);
    const trip = source.entity === 'trip' ? tripNameOf(source.value) : tripFollowedBy(source);
    if (trip === null) return false;
    const isLendingAnew = this.#state.lendingChangedAt >= this.#firstTime;
    if (source.entity === 'vehicle') return isLendingAnew || this.#changedTrips.has(trip);
    return (
      this.#placedTrips.has(trip) ||
      (this.#state.isContested(source.value) && (isLendingAnew || this.#changedTrips.has(trip))) ||
      (isFromPosition(source.value) && this.#changedTrips.has(trip))
    );
  }
}

/** Every filter that may have held an entity. The stream does not say what lines it took from a trip or a timetable. */
function widestScope({ entity, value }: Entity, from: Place | null): Scope {
  if (entity === 'alert') return { entity, lines: 'any', lat: null, lon: null };
  if (entity === 'trip') return { entity, lines: listOfLine((from ?? value).line), lat: null, lon: null };
  const { line, lat, lon } = from ?? value;
  return { entity, lines: line === null ? 'any' : [line], lat, lon };
}
