import { at, getOrCreate } from '@linepulse/base';
import type { ExpectedCall, ListedTrip } from '@linepulse/formats/gtfs-realtime';
import { isFromPosition, type Trip, tripNameOf } from '@linepulse/model';
import {
  findCall,
  lastCallOf,
  misfitInTime,
  type Pattern,
  type Plan,
  planOf,
  stationOf,
  type Timetables,
} from '@linepulse/timetable';
import { forecast, tripAnticipated } from './forecast.ts';
import { originOf, type Run, type RunCall, scheduledRun } from './run.ts';

/** What one feed says of one trip. */
export interface Word {
  feed: string;
  trip: Trip;
  plan: Plan | null;
  /** The stops that it may call at besides those of its plan. */
  otherStops: readonly string[];
  /** Works its calls out. */
  run(): Run;
}

/** Ties the calls of a trip that is read from the feed alone to its template, if it has one. */
function alongTemplate(calls: ExpectedCall[], plan: Plan | null): RunCall[] {
  let previous = -1;
  return calls.map((expected, place) => {
    const call = plan && findCall(plan, expected, (other) => (other > previous ? other : Infinity));
    if (!plan || call === null) {
      // A lone stop is the next or the one just passed, unless nothing leaves it.
      const isLast = !plan && place === calls.length - 1 && (place > 0 || expected.departure === null);
      return { call, isLast, ...expected };
    }
    previous = call;
    const stop = expected.stop ?? at(plan.planned.pattern.stopIds, call);
    return { call, isLast: call === lastCallOf(plan), ...expected, stop };
  });
}

/** The word of a trip update. */
export function wordOfUpdate(feed: string, listed: ListedTrip, around: Timetables): Word {
  const { trip, otherStops, asOf, vehicleId } = listed;
  const plan = planOf(trip, around);
  function run(): Run {
    const said = { feed, source: 'feed', asOf, vehicleId } as const;
    const isCancelled = trip.status === 'cancelled';
    if (isCancelled && plan && originOf(plan, trip) !== null) return { ...scheduledRun(trip, plan), isCancelled, said };
    const expected = listed.readCalls();
    const calls =
      trip.timetableId === null
        ? alongTemplate(expected, plan)
        : expected.map((each, call) => ({ call, isLast: call === expected.length - 1, ...each }));
    return { trip, plan, isCancelled, calls, callsBehind: 0, said };
  }
  return { feed, trip, plan, otherStops, run };
}

/** The word of a trip of which only the next stop and the delay are known: from HFP, or from positions. */
export function wordOfTrip(feed: string, trip: Trip, publishedAt: number, around: Timetables): Word {
  const plan = planOf(trip, around);
  function run(): Run {
    const isOurs = isFromPosition(trip);
    const asOf = trip.fixTime ?? publishedAt;
    const said = { feed, source: isOurs ? 'position' : 'feed', asOf, vehicleId: null } as const;
    const scheduled = { ...scheduledRun(trip, plan), isCancelled: trip.status === 'cancelled', said };
    const { calls } = scheduled;
    if (trip.status === 'finished') return { ...scheduled, callsBehind: calls.length };
    const origin = plan && originOf(plan, trip);
    if (!plan || origin === null || trip.delay === null) return scheduled;
    const misfit = misfitInTime(plan, origin + trip.delay, asOf);
    const named = trip.status === 'upcoming' ? 0 : findCall(plan, { stop: trip.stop, sequence: null }, misfit);
    const due = calls.findIndex(({ plannedDeparture }) => (plannedDeparture ?? 0) + (trip.delay ?? 0) >= asOf);
    const next = named ?? (due < 0 ? calls.length : due);
    const ahead = calls.slice(next);
    for (const [place, times] of forecast(trip, ahead, plan).entries()) {
      const call = at(ahead, place);
      const delay = call.isLast
        ? times.arrival - (call.plannedArrival ?? 0)
        : times.departure - (call.plannedDeparture ?? 0);
      Object.assign(call, times, { delay });
    }
    return { ...scheduled, callsBehind: next };
  }
  return { feed, trip, plan, otherStops: [], run };
}

const stationsOfPatterns = new WeakMap<Pattern, Set<string>>();

function stationsOf(pattern: Pattern): Set<string> {
  return getOrCreate(stationsOfPatterns, pattern, () => new Set(pattern.stops.map(({ station }) => station)));
}

/** Words, to be found by trip and by station. */
export class WordIndex {
  readonly #byName = new Map<string, Word[]>();
  /** Thousands of trips share a few hundred patterns, so their stops are not gone through one by one. */
  readonly #byPattern = new Map<Pattern, Word[]>();
  readonly #byOtherStation = new Map<string, Word[]>();

  constructor(private readonly around: Timetables) {}

  add(word: Word): void {
    getOrCreate(this.#byName, tripNameOf(word.trip), () => []).push(word);
    if (word.plan) getOrCreate(this.#byPattern, word.plan.planned.pattern, () => []).push(word);
    for (const stop of word.otherStops)
      getOrCreate(this.#byOtherStation, stationOf(stop, this.around), () => []).push(word);
  }

  /** Adds the trips that vehicles will run next, but for those that have a vehicle of their own by now. */
  anticipate(): void {
    for (const { feed, trip, plan } of this.all()) {
      const next = tripAnticipated(trip, plan);
      const isPlaced = (word: Word) => word.trip.key === next?.key && isFromPosition(word.trip);
      if (next && !this.named(tripNameOf(next)).some(isPlaced)) this.add(wordOfTrip(feed, next, 0, this.around));
    }
  }

  all(): Word[] {
    return [...this.#byName.values()].flat();
  }

  named(name: string): readonly Word[] {
    return this.#byName.get(name) ?? [];
  }

  at(station: string): Word[] {
    const found = new Set(this.#byOtherStation.get(station));
    for (const [pattern, words] of this.#byPattern) {
      if (stationsOf(pattern).has(station)) for (const word of words) found.add(word);
    }
    return [...found];
  }
}
