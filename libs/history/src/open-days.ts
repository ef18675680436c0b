import { setImmediate } from 'node:timers/promises';
import { getOrCreate } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { Coverage, loadTripsByKey, loadTripVersions } from '@linepulse/statistics/visits';
import type { Database } from '@linepulse/store';
import { LRUCache } from 'lru-cache';
import type { History, StoredDay } from './history.ts';
import { dayTripsOf } from './line-days.ts';
import type { DayTrip } from './measuring/day-trip.ts';
import { lineDayOf } from './measuring/line-day.ts';
import type { Scorecard } from './measuring/scorecard.ts';
import { scorecardOf } from './measuring/verdicts.ts';

const TRIPS_PER_QUERY = 500;
const LINES_PER_TURN = 20;
const CACHE = { max: 8, ttl: 10 * MINUTE * 1000, ttlAutopurge: true, updateAgeOnGet: true };

/** A day that has no summary yet, kept in memory so that a dashboard's refresh reads only the trips that changed. */
class OpenDay {
  readonly #trips = new Map<string, { version: string | undefined; dayTrips: DayTrip[] }>();
  #latest: { basis: string; scorecards: Promise<Scorecard[]> } | null = null;

  /** Questions that come together share one answer. */
  scorecards(history: History, stored: StoredDay): Promise<Scorecard[]> {
    const watches = stored.feeds.map(({ stretches, lineHashes }) => [stretches, lineHashes.size]);
    const basis = JSON.stringify([stored.revision, watches, Math.floor(history.now / MINUTE)]);
    if (this.#latest?.basis === basis) return this.#latest.scorecards;
    const judge = () => this.#judge(history, stored);
    const latest = { basis, scorecards: this.#latest?.scorecards.then(judge, judge) ?? judge() };
    latest.scorecards.catch(() => {
      latest.basis = '';
    });
    this.#latest = latest;
    return latest.scorecards;
  }

  async #judge(history: History, stored: StoredDay): Promise<Scorecard[]> {
    const { source, network, now } = history;
    const day = await history.serviceDay(stored);
    const versions = await loadTripVersions(source.db, network, day.date);
    for (const [key, { version }] of this.#trips) if (versions.get(key) !== version) this.#trips.delete(key);
    const changed = [...versions.keys()].filter((key) => !this.#trips.has(key));
    for (let first = 0; first < changed.length; first += TRIPS_PER_QUERY) {
      for (const trip of await loadTripsByKey(
        source.db,
        network,
        day.date,
        changed.slice(first, first + TRIPS_PER_QUERY),
      )) {
        this.#trips.set(trip.key, { version: versions.get(trip.key), dayTrips: await dayTripsOf(history, day, trip) });
      }
    }

    const byLine = new Map<string | null, DayTrip[]>(
      [...(day.timetable?.lines.keys() ?? [])].map((line) => [line, []]),
    );
    for (const { dayTrips } of this.#trips.values()) {
      for (const dayTrip of dayTrips) getOrCreate(byLine, dayTrip.line, () => []).push(dayTrip);
    }
    const scorecards: Scorecard[] = [];
    for (const [line, seen] of byLine) {
      scorecards.push(scorecardOf(lineDayOf(day, line, seen, Coverage.ofLine(stored.feeds, line)), now));
      // The change stream is served by the same thread.
      if (scorecards.length % LINES_PER_TURN === 0) await setImmediate();
    }
    return scorecards;
  }
}

const openDays = new WeakMap<Database, LRUCache<string, OpenDay>>();

/** Every line's scorecard for a day, from its visits. */
export function scorecardsOfOpenDay(history: History, stored: StoredDay): Promise<Scorecard[]> {
  const { db } = history.source;
  const days = openDays.get(db) ?? new LRUCache<string, OpenDay>(CACHE);
  openDays.set(db, days);
  const key = JSON.stringify([history.network, stored.date, stored.timetable?.id]);
  const day = days.get(key) ?? new OpenDay();
  days.set(key, day);
  return day.scorecards(history, stored);
}
