import { isDeepStrictEqual } from 'node:util';
import { getOrCreate } from '@linepulse/base';
import {
  type Change,
  type ChangeKind,
  type ChangeOf,
  contradicts,
  type Entities,
  type EntityType,
  isActive,
  isFromPosition,
  isLive,
  type Publication,
  partsOfKey,
  type Trip,
  TripIndex,
  type TripInstance,
  tripNameOf,
  type Vehicle,
} from '@linepulse/model';
import { type Filter, passes } from './filter.ts';
import { alertItem, type Item, identityOf, type Scope, tripItem, vehicleItem } from './items.ts';
import type { Names } from './names.ts';

export type Entity = { [Type in EntityType]: { entity: Type; value: Entities[Type] } }[EntityType];

/** An entity that its feed holds now. */
export interface Held {
  feed: string;
  source: Entity;
  /** The time of its last change or heartbeat. */
  publishedAt: number;
  item: Item;
  /** False for an alert outside its active periods, and for a trip that another feed speaks for. */
  isShown: boolean;
}

/** A change to what the lists show. */
export interface Update {
  kind: ChangeKind;
  item: Item;
  /** Where it was shown until now, if it was. */
  before: Scope | null;
  /** How many of its entry's changes a client has had once it has this one. */
  offset: number;
}

/**
 * What is live in one network, kept up from its change stream. Some updates have no change of their own there: a
 * vehicle follows its trip, a trip from positions the other feeds, an alert follows the time, and names follow
 * the timetable.
 */
export class LiveState {
  readonly #held: Record<EntityType, Map<string, Held>> = { trip: new Map(), vehicle: new Map(), alert: new Map() };
  readonly #trips: TripIndex;
  readonly #vehiclesByTrip = new Map<string, Set<Held>>();
  readonly #feedTimes = new Map<string, number>();
  /** When a feed last stopped lending to another, or began again. */
  lendingChangedAt = 0;
  #clockTime = 0;

  /** @param feedOrder the feeds as the config lists them */
  constructor(
    feedOrder: readonly string[],
    public names: Names,
  ) {
    this.#trips = new TripIndex(feedOrder);
  }

  held(entity: EntityType): Iterable<Held> {
    return this.#held[entity].values();
  }

  shown<Type extends EntityType>(entity: Type, filter: Filter = {}): Item<Type>[] {
    const wanted = [...this.held(entity)].filter(({ isShown, item }) => isShown && passes(filter, item));
    return wanted.map(({ item }) => item as Item<Type>);
  }

  /** The time of a feed's last snapshot. */
  timeOf(feed: string): number {
    return this.#feedTimes.get(feed) ?? 0;
  }

  freshSecondsOf(feed: string): number {
    return this.#trips.freshSecondsOf(feed);
  }

  vehiclesOn(trip: TripInstance): { feed: string; vehicle: Vehicle }[] {
    return [...(this.#vehiclesByTrip.get(tripNameOf(trip)) ?? [])].flatMap(({ feed, source }) => {
      if (source.entity !== 'vehicle' || !source.value.trip) return [];
      const named = source.value.trip;
      // The runs of a frequency trip share its id.
      const isOnIt =
        named.key === trip.key || (trip.startTime === null && !contradicts(named, trip) && !partsOfKey(trip.key)[2]);
      return isOnIt ? { feed, vehicle: source.value } : [];
    });
  }

  get latestTime(): number {
    return Math.max(0, ...this.#feedTimes.values());
  }

  /** The time by which alerts are judged: that of the newest snapshot, or the clock's if it has been told. */
  get alertsTime(): number {
    return Math.max(this.latestTime, this.#clockTime);
  }

  /** An entity's public shape, with its trip and its names as they are now. */
  itemOf(feed: string, { entity, value }: Entity, publishedAt: number): Item {
    if (entity === 'trip') return tripItem(feed, value, publishedAt, this.names);
    if (entity === 'alert') return alertItem(feed, value, this.names);
    return vehicleItem(feed, value, this.#trips.tripOf(value, feed), this.names);
  }

  /** Whether positions and another feed both tell of a trip, so that one of the two is not shown. */
  isContested(trip: Trip): boolean {
    const words = this.#trips.named(tripNameOf(trip));
    return words.length > 1 && words.some((word) => isFromPosition(word.trip));
  }

  isShown(feed: string, source: Entity, time?: number): boolean {
    if (source.entity === 'trip') return this.#trips.isShown(source.value, feed);
    return source.entity !== 'alert' || isActive(source.value, time ?? this.alertsTime);
  }

  /** @param timeOfChange by index, for changes that are older than the publication */
  apply(
    feed: string,
    publication: Pick<Publication, 'type' | 'time' | 'freshSeconds' | 'changes'>,
    timeOfChange = (_index: number) => publication.time,
  ): Update[] {
    const { type, time, changes } = publication;
    const isLendingAnew = type !== 'end' && this.#trips.hear(feed, publication);
    if (isLendingAnew) this.lendingChangedAt = time;
    if (type !== 'end') this.#feedTimes.set(feed, time);
    // Trips go in first, so that a vehicle is shown with its trip from the same snapshot.
    const trips = changes.filter((change) => change.entity === 'trip');
    for (const { kind, value } of trips) this.#trips[isLive(kind) ? 'set' : 'delete'](value, feed);
    const updates = changes
      .map((change, index) => this.#take(feed, change, timeOfChange(index), index + 1))
      .filter((one) => one !== null);
    const followers = isLendingAnew ? [...this.held('trip'), ...this.held('vehicle')] : this.#followersOf(trips, feed);
    return [...updates, ...this.#refresh([...followers, ...this.#turnedAlerts()], changes.length)];
  }

  /** A feed whose alerts stay the same publishes nothing, while their periods begin and end. */
  passTime(time: number): Update[] {
    this.#clockTime = Math.max(this.#clockTime, time);
    return this.#refresh(this.#turnedAlerts(), 0);
  }

  #turnedAlerts(): Held[] {
    return [...this.held('alert')].filter((held) => held.isShown !== this.isShown(held.feed, held.source));
  }

  rename(names: Names): Update[] {
    this.names = names;
    return this.#refresh([...this.held('trip'), ...this.held('vehicle'), ...this.held('alert')], 0);
  }

  /** The vehicles on some trips, and the other feeds' words on those that are now shown or hidden. */
  #followersOf(trips: ChangeOf<'trip'>[], changedFeed: string): Held[] {
    const followers: Held[] = [];
    for (const { value } of trips) {
      const name = tripNameOf(value);
      for (const held of this.#vehiclesByTrip.get(name) ?? []) followers.push(held);
      for (const { feed, trip } of this.#trips.named(name)) {
        if (feed === changedFeed && trip === value) continue;
        const held = this.#held.trip.get(identityOf({ entity: 'trip', feed, key: trip.key }));
        if (held && held.isShown !== this.isShown(feed, held.source)) followers.push(held);
      }
    }
    return followers;
  }

  #take(feed: string, change: Change, time: number, offset: number): Update | null {
    const identity = identityOf({ entity: change.entity, feed, key: change.value.key });
    const table = this.#held[change.entity];
    const old = table.get(identity);
    const item = this.itemOf(feed, change, time);
    const isShown = this.isShown(feed, change);
    if (old) this.#unlink(old);
    if (isLive(change.kind))
      table.set(identity, this.#link({ feed, source: change, publishedAt: time, item, isShown }));
    else table.delete(identity);
    const before = old?.isShown ? old.item : null;
    if (!isShown)
      return (
        before && {
          kind: change.entity === 'trip' && !isLive(change.kind) ? change.kind : 'missing',
          item,
          before,
          offset,
        }
      );
    // A client may ignore a heartbeat, which will not do for what it has never been shown.
    return { kind: change.kind === 'heartbeat' && old && !before ? 'changed' : change.kind, item, before, offset };
  }

  #refresh(entities: Held[], offset: number): Update[] {
    return entities.flatMap((held): Update | [] => {
      const before = held.isShown ? held.item : null;
      const item = this.itemOf(held.feed, held.source, held.publishedAt);
      const isShown = this.isShown(held.feed, held.source);
      if (isShown === held.isShown && isDeepStrictEqual(item, held.item)) return [];
      Object.assign(held, { item, isShown });
      if (isShown) return { kind: before ? 'changed' : 'added', item, before, offset };
      return before ? { kind: 'missing', item, before, offset } : [];
    });
  }

  #link(held: Held): Held {
    const name = tripFollowedBy(held.source);
    if (name !== null) getOrCreate(this.#vehiclesByTrip, name, () => new Set()).add(held);
    return held;
  }

  #unlink(held: Held): void {
    const name = tripFollowedBy(held.source);
    if (name === null) return;
    const vehicles = this.#vehiclesByTrip.get(name);
    vehicles?.delete(held);
    if (vehicles?.size === 0) this.#vehiclesByTrip.delete(name);
  }
}

export const tripFollowedBy = (source: Entity): string | null =>
  source.entity === 'vehicle' && source.value.trip ? tripNameOf(source.value.trip) : null;
