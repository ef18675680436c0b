import { ExplainedError, messageOf } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { type Clock, MINUTE } from '@linepulse/model';
import { addRelease, type Database, loadReleases, loadTimetable, storeTimetable } from '@linepulse/store';
import {
  deserializeTimetable,
  nextRelease,
  type Release,
  releasesInUse,
  serializeTimetable,
  summaryOf,
  type Timetable,
} from '@linepulse/timetable';
import { LRUCache } from 'lru-cache';
import type { Broker } from './broker.ts';
import { readTimetableChecks, type TimetableCheck, type TimetableProgress } from './timetable-checks.ts';

const DROP_UNUSED_AFTER_MS = 10 * MINUTE * 1000;
const MAX_LOADED_PER_NETWORK = 6;

class MissingTimetable extends ExplainedError {}

export interface TimetableStatus {
  /** `failed` is about the last check: `inForce` says whether an older timetable still serves. */
  state: 'none' | 'importing' | 'ready' | 'failed';
  progress: TimetableProgress | null;
  error: TimetableCheck['error'];
  /** Its `timetable` has the dates, counts and findings. */
  inForce: Release | null;
  /** The newest release whose dates have not begun. */
  waiting: Release | null;
  failingSinceMs: number | null;
  checkedAtMs: number | null;
  nextCheckAtMs: number | null;
}

/**
 * A process's view of the timetables. The database holds them, and each network's releases. Redis has a copy of the
 * latest releases, so that polls go on while the database is down.
 */
export class Timetables {
  readonly #loaded: LRUCache<string, Promise<Timetable>>;
  /** By network. What is in use stays loaded, however long a feed is silent. */
  readonly #lastInUse = new Map<string, Timetable[]>();
  readonly #lastReleases = new Map<string, Release[]>();

  constructor(private readonly runtime: { broker: Broker; db: Database; clock: Clock; config: Config }) {
    this.#loaded = new LRUCache({
      max: MAX_LOADED_PER_NETWORK * (runtime.config.networks.length + 1),
      ttl: DROP_UNUSED_AFTER_MS,
      ttlResolution: 0,
      updateAgeOnGet: true,
      perf: { now: runtime.clock },
    });
  }

  get(id: string): Promise<Timetable> {
    let timetable = this.#loaded.get(id);
    if (!timetable) {
      timetable = this.#load(id);
      this.#loaded.set(id, timetable);
      timetable.catch(() => this.#loaded.delete(id));
    }
    this.#loaded.purgeStale();
    return timetable;
  }

  /** For state that may be older than the retention of timetables. */
  async stillStored(ids: string[]): Promise<Timetable[]> {
    const unlessDeleted = (error: unknown) => (error instanceof MissingTimetable ? [] : Promise.reject(error));
    return (await Promise.all(ids.map((id) => this.get(id).catch(unlessDeleted)))).flat();
  }

  /** The timetables that a network's trips are matched against, the one in force first. */
  async inUse(network: string): Promise<Timetable[]> {
    const releases = await this.#releasesInUse(network);
    const timetables = await Promise.all(releases.map(({ timetable }) => this.get(timetable.id)));
    this.#lastInUse.set(network, timetables);
    return timetables;
  }

  /** Whether the network's first timetable is still on its way: none is in force, and no import has failed. */
  async isAwaited(network: string): Promise<boolean> {
    if (!this.#hasSource(network) || this.#lastInUse.get(network)?.length) return false;
    // In this order, as an import puts its timetable in force before it notes its check.
    const { last } = await readTimetableChecks(this.runtime.broker, network);
    return last === null && (await this.#releasesInUse(network)).length === 0;
  }

  async status(network: string): Promise<TimetableStatus> {
    const [inForce = null, ...others] = await this.#releasesInUse(network);
    const checks = this.#hasSource(network) ? await readTimetableChecks(this.runtime.broker, network) : null;
    const { last = null, progress = null } = checks ?? {};
    const isImporting = progress !== null || (checks !== null && !last && !inForce);
    const settled = last?.error ? 'failed' : inForce ? 'ready' : 'none';
    return {
      state: isImporting ? 'importing' : settled,
      progress,
      error: last?.error ?? null,
      inForce,
      waiting: others.find(({ number }) => inForce && number > inForce.number) ?? null,
      failingSinceMs: last?.failingSinceMs ?? null,
      checkedAtMs: last?.startedAtMs ?? null,
      nextCheckAtMs: last?.nextAtMs ?? null,
    };
  }

  /** Stores a timetable and puts it in force at once, alone, as a replay does. */
  async adopt(network: string, timetable: Timetable): Promise<void> {
    const { db, clock } = this.runtime;
    await storeTimetable(db, timetable.id, serializeTimetable(timetable));
    const release = nextRelease(await loadReleases(db, network), summaryOf(timetable), null, clock());
    if (release) await addRelease(db, network, release);
    this.#lastInUse.set(network, [timetable]);
    await this.publish(network);
  }

  /** Puts a stored release in force in this Redis alone, for serving history. The database is left as it is. */
  async show(network: string, release: Release): Promise<void> {
    const releases = [{ ...release, source: null }];
    this.#lastReleases.set(network, releases);
    await this.runtime.broker.redis.set(this.#releasesKey(network), JSON.stringify(releases));
  }

  /** Brings every process in line with the releases in the database, and gives them all. */
  async publish(network: string): Promise<Release[]> {
    const releases = await loadReleases(this.runtime.db, network);
    this.#lastReleases.set(network, latestOf(releases));
    await this.runtime.broker.redis.set(this.#releasesKey(network), JSON.stringify(latestOf(releases)));
    return releases;
  }

  async #releasesInUse(network: string): Promise<Release[]> {
    const json = await this.runtime.broker.redis.get(this.#releasesKey(network));
    const releases: Release[] = json === null ? await this.#recoverReleases(network) : JSON.parse(json);
    this.#lastReleases.set(network, releases);
    // A timetable that was taken out of the config is out of use too.
    const wanted = releases.filter(({ source }) => source === null || this.#hasSource(network));
    return releasesInUse(wanted, this.runtime.clock());
  }

  /** Redis is new or was emptied. */
  async #recoverReleases(network: string): Promise<Release[]> {
    const known = this.#lastReleases.get(network);
    if (!this.#hasSource(network)) return known ?? [];
    try {
      const releases = latestOf(await loadReleases(this.runtime.db, network));
      await this.runtime.broker.redis.set(this.#releasesKey(network), JSON.stringify(releases), 'NX');
      return releases;
    } catch (error) {
      if (known) return known;
      throw error;
    }
  }

  async #load(id: string): Promise<Timetable> {
    const inUse = [...this.#lastInUse.values()].flat().find((timetable) => timetable.id === id);
    // Explained, so that no step takes a database that is away for a fault of its input.
    const explain = (error: unknown) =>
      Promise.reject(
        error instanceof ExplainedError ? error : new ExplainedError('timetable-unavailable', messageOf(error)),
      );
    return inUse ?? timetableIn(this.runtime.db, id).catch(explain);
  }

  /** A network that only another process's config knows may have one. */
  #hasSource(network: string): boolean {
    return this.runtime.config.networks.some(({ id, gtfs }) => id === network && gtfs !== null);
  }

  #releasesKey(network: string): string {
    return this.runtime.broker.keys(network).named('timetable:releases');
  }
}

export async function timetableIn(db: Database, id: string): Promise<Timetable> {
  const bytes = await loadTimetable(db, id);
  if (!bytes) throw new MissingTimetable('timetable-missing', `Timetable ${id} is not in the database`);
  return deserializeTimetable(bytes);
}

/** Leaves out those that had gone out of use by the last import. */
function latestOf(releases: Release[]): Release[] {
  const inUse = releasesInUse(releases, releases.at(-1)?.importedAtMs ?? 0);
  const oldest = Math.min(...inUse.map(({ number }) => number));
  return releases.filter(({ number }) => number >= oldest);
}
