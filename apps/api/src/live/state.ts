import { isDeepStrictEqual } from 'node:util';
import { getOrCreate } from '@linepulse/base';
import {
  type Change,
  type ChangeKind,
  type ChangeOf,
  type Entities,
  type EntityType,
  isActive,
  isLive,
  type Publication,
  TripIndex,
  tripNameOf,
} from '@linepulse/model';
import { type Filter, passes } from './filter.ts';
import { alertItem, type Item, identityOf, type Scope, tripItem, vehicleItem } from './items.ts';
import type { Names } from './names.ts';

export type Entity = { [Type in EntityType]: { entity: Type; value: Entities[Type] } }[EntityType];

/** An entity that its feed holds now. */
export interface Held {
  feed: string;
  source: Entity;
  item: Item;
  /** False for an alert outside its active periods. */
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
 * vehicle follows its trip, an alert follows its feed's clock, and names follow the timetable.
 */
export class LiveState {
  readonly #held: Record<EntityType, Map<string, Held>> = { trip: new Map(), vehicle: new Map(), alert: new Map() };
  readonly #trips: TripIndex;
  readonly #vehiclesByTrip = new Map<string, Set<Held>>();
  readonly #feedTimes = new Map<string, number>();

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

  get latestTime(): number {
    return Math.max(0, ...this.#feedTimes.values());
  }

  /** The earliest of the times by which alerts are judged. */
  get alertsTime(): number {
    return [...this.held('alert')].reduce((time, { feed }) => Math.min(time, this.timeOf(feed)), this.latestTime);
  }

  /** An entity's public shape, with its trip and its names as they are now. */
  itemOf(feed: string, { entity, value }: Entity): Item {
    if (entity === 'trip') return tripItem(feed, value, this.names);
    if (entity === 'alert') return alertItem(feed, value, this.names);
    return vehicleItem(feed, value, this.#trips.tripOf(value), this.names);
  }

  apply(feed: string, { type, time, changes }: Pick<Publication, 'type' | 'time' | 'changes'>): Update[] {
    if (type !== 'end') this.#feedTimes.set(feed, time);
    // Trips go in first, so that a vehicle is shown with its trip from the same snapshot.
    const trips = changes.filter((change) => change.entity === 'trip');
    for (const { kind, value } of trips) this.#trips[isLive(kind) ? 'set' : 'delete'](value, feed);
    const updates = changes.map((change, index) => this.#take(feed, change, index + 1)).filter((one) => one !== null);
    const followers = this.#vehiclesOn(trips);
    const turned = [...this.held('alert')].filter((held) => held.isShown !== this.#isShown(held.feed, held.source));
    return [...updates, ...this.#refresh([...followers, ...turned], changes.length)];
  }

  rename(names: Names): Update[] {
    this.names = names;
    return this.#refresh([...this.held('trip'), ...this.held('vehicle'), ...this.held('alert')], 0);
  }

  #vehiclesOn(trips: ChangeOf<'trip'>[]): Held[] {
    const vehicles: Held[] = [];
    for (const { value } of trips)
      for (const held of this.#vehiclesByTrip.get(tripNameOf(value)) ?? []) vehicles.push(held);
    return vehicles;
  }

  #take(feed: string, change: Change, offset: number): Update | null {
    const item = this.itemOf(feed, change);
    const identity = identityOf(item);
    const table = this.#held[change.entity];
    const old = table.get(identity);
    const isShown = this.#isShown(feed, change);
    if (old) this.#unlink(old);
    if (isLive(change.kind)) table.set(identity, this.#link({ feed, source: change, item, isShown }));
    else table.delete(identity);
    const before = old?.isShown ? old.item : null;
    if (isShown) return { kind: change.kind, item, before, offset };
    return before && { kind: 'missing', item, before, offset };
  }

  #refresh(entities: Held[], offset: number): Update[] {
    return entities.flatMap((held): Update | [] => {
      const before = held.isShown ? held.item : null;
      const item = this.itemOf(held.feed, held.source);
      const isShown = this.#isShown(held.feed, held.source);
      if (isShown === held.isShown && isDeepStrictEqual(item, held.item)) return [];
      Object.assign(held, { item, isShown });
      if (isShown) return { kind: before ? 'changed' : 'added', item, before, offset };
      return before ? { kind: 'missing', item, before, offset } : [];
    });
  }

  #isShown(feed: string, source: Entity): boolean {
    return source.entity !== 'alert' || isActive(source.value, this.timeOf(feed));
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
