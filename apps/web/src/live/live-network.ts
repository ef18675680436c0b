import type { Alert, Network, StreamMessage, Trip } from '@linepulse/api/answers';
import { isLive } from '@linepulse/model';
import { secondsOf } from '../format/time.ts';
import { DataClock } from './data-clock.ts';
import { followChanges } from './follow-changes.ts';
import { MovingVehicle } from './moving-vehicle.ts';

const ANNOUNCE_EVERY_MS = 1_000;

type Change = Extract<StreamMessage, { entity: string }>;

/** Two feeds may use the same key. */
export const entityKey = (feed: string, key: string): string => `${feed}/${key}`;

/** A copy of a network's live state. The map reads it every frame; React hears of it once a second. */
export class LiveNetwork {
  readonly vehicles = new Map<string, MovingVehicle>();
  readonly trips = new Map<string, Trip>();
  readonly alerts = new Map<string, Alert>();
  readonly clock: DataClock;
  connection: 'connecting' | 'open' | 'lost' = 'connecting';
  /** Whether the first state has come in full. */
  isWhole = false;
  /** When the stream last came back, by `performance.now`. */
  #resumedAtMs = -Infinity;
  #wasLost = false;
  version = 0;
  readonly #listeners = new Set<() => void>();

  constructor(private readonly network: Pick<Network, 'id' | 'origin'>) {
    this.clock = new DataClock(network.origin === 'replay');
  }

  /** Returns a way to stop. */
  follow(followStream = followChanges): () => void {
    const ticker = setInterval(() => this.#announce(), ANNOUNCE_EVERY_MS);
    const stop = followStream(this.network.id, {
      onMessage: (message) => this.#receive(message),
      onLost: () => {
        this.#wasLost = true;
        this.#announce('lost');
      },
    });
    return () => {
      clearInterval(ticker);
      stop();
    };
  }

  /** After a cut, as in a restart, only a new snapshot shows that data flows again. */
  get awaitsData(): boolean {
    return this.clock.latest === null || this.clock.receivedAtMs <= this.#resumedAtMs;
  }

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  #announce(connection = this.connection): void {
    this.connection = connection;
    this.version += 1;
    for (const listener of this.#listeners) listener();
  }

  #receive(message: StreamMessage): void {
    if ('entity' in message) this.#apply(message);
    else if (message.kind === 'synced') {
      if (this.#wasLost) this.#resumedAtMs = performance.now();
      this.#wasLost = false;
      this.isWhole = true;
      this.#announce('open');
    } else if (message.kind === 'reset') {
      for (const entities of [this.vehicles, this.trips, this.alerts]) entities.clear();
      this.isWhole = false;
      this.#announce('connecting');
    }
  }

  #apply({ kind, feed, entity, key: keyInFeed, value, time }: Change): void {
    const key = entityKey(feed, keyInFeed);
    const nowMs = performance.now();
    const snapshotTime = secondsOf(time);
    // An alert also begins and ends by the server's clock, which says nothing of how new the data is.
    if (entity !== 'alert') this.clock.observe(snapshotTime, 0, nowMs);
    if (!isLive(kind)) {
      ({ vehicle: this.vehicles, trip: this.trips, alert: this.alerts })[entity].delete(key);
    } else if (value.entity === 'trip') this.trips.set(key, value);
    else if (value.entity === 'alert') this.alerts.set(key, value);
    else {
      const known = this.vehicles.get(key);
      if (known) known.update(value, snapshotTime, nowMs);
      else this.vehicles.set(key, new MovingVehicle(key, value, snapshotTime, nowMs));
    }
  }
}
