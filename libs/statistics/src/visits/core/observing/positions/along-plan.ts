import { at } from '@linepulse/base';
import { MINUTE, type TripInstance, type Vehicle } from '@linepulse/model';
import { lastCallOf, type Plan } from '@linepulse/timetable';
import type { PlannedPlace, Progress } from '../state.ts';
import {
  CLOSE_SECONDS,
  type Crossing,
  crossingsBetween,
  legsBetween,
  MAX_GAP_SECONDS,
  secondsAround,
} from './crossings.ts';
import { believe, type Follower, type Found, type NextTrip, putDown } from './follower.ts';
import { locate } from './locate.ts';

/** A vehicle out on the route earlier than this before its trip is still on its way to the start. */
const EARLIEST_START_SECONDS = 10 * MINUTE;

const orderOf = ({ call, isAt }: PlannedPlace): number => 2 * call + Number(isAt);

/** Follows a vehicle along a trip whose stops the timetable lists. */
export class AlongPlan implements Follower {
  constructor(
    private readonly plan: Plan,
    private readonly trip: TripInstance,
  ) {}

  move(progress: Progress, vehicle: Vehicle, time: number): Found[] {
    const from = this.#placeOf(progress);
    const seconds = time - progress.placedAt;
    const to = locate(this.plan, vehicle, time, from && { place: from, seconds });
    if (from && to && this.#canFollow(from, to, seconds) && !this.#isTooEarly(to, time)) {
      return this.#advance(progress, from, to, time);
    }
    // One stray position is ignored. After two it is the place believed that was wrong, and stops passed again are timed anew.
    if (from && !progress.isDoubted) {
      progress.isDoubted = true;
      return [];
    }
    const place = to ?? (from && locate(this.plan, vehicle, time, null));
    const found = from && place && orderOf(place) < orderOf(from) ? [] : this.#standing(progress);
    putDown(progress, place && !this.#isTooEarly(place, time) ? place : null, time);
    return found;
  }

  finish(progress: Progress, time: number, next: NextTrip | null): Found[] {
    const from = this.#placeOf(progress);
    const call = lastCallOf(this.plan);
    if (!from || from.isAt || from.call !== call) return this.#standing(progress);
    const seconds = time - progress.placedAt;
    const ahead = secondsAround(this.plan, from)?.ahead ?? Number.POSITIVE_INFINITY;
    if (next?.station === at(this.plan.planned.pattern.stops, call).station && seconds <= MAX_GAP_SECONDS) {
      return this.#advance(progress, from, { ...from, isAt: true }, time);
    }
    if (ahead > CLOSE_SECONDS || (ahead > seconds && !next)) return [];
    return [
      this.#found(progress, {
        call,
        arrival: progress.placedAt + Math.round(Math.min(ahead, seconds)),
        departure: null,
      }),
    ];
  }

  isAhead(progress: Progress, other: Vehicle, time: number): boolean {
    const place = locate(this.plan, other, time, null);
    return place !== null && place.call > (this.#placeOf(progress)?.call ?? -1);
  }

  #placeOf({ place }: Progress): PlannedPlace | null {
    return place && 'call' in place && place.timetableId === this.plan.timetable.id ? place : null;
  }

  #isTooEarly({ call }: PlannedPlace, time: number): boolean {
    const { dayStart, planned } = this.plan;
    return call > 0 && dayStart !== null && time < dayStart + at(planned.departures, 0) - EARLIEST_START_SECONDS;
  }

  #canFollow(from: PlannedPlace, to: PlannedPlace, seconds: number): boolean {
    if (orderOf(to) < orderOf(from)) return false;
    return to.call - from.call < 3 || legsBetween(this.plan, from, to, seconds).running <= 3 * seconds + 2 * MINUTE;
  }

  #advance(progress: Progress, from: PlannedPlace, to: PlannedPlace, time: number): Found[] {
    const start = progress.placedAt;
    believe(progress, to, time);
    if (orderOf(to) === orderOf(from)) return [];

    const isWatched = time - start <= MAX_GAP_SECONDS || this.#hasJustLeft(from, to);
    const crossings = isWatched ? crossingsBetween(this.plan, from, to, start, time) : [];
    if (from.isAt)
      crossings[0] = { call: from.call, arrival: progress.arrival, departure: crossings[0]?.departure ?? null };
    // A stop where the vehicle now stands waits for its departure, unless it is the last.
    const isEnd = isWatched && to.isAt && to.call === lastCallOf(this.plan);
    const waiting = isWatched && to.isAt && !isEnd ? crossings.pop() : undefined;
    progress.enteredAt = time;
    progress.arrival = waiting?.arrival ?? null;
    const timed = crossings.filter(({ arrival, departure }) => (arrival ?? departure) !== null);
    const found = timed.map((crossing) => this.#found(progress, crossing));
    if (isEnd) this.#end(progress, to, time);
    return found;
  }

  /** Some vehicles send nothing while they stand, and then only the distance since says when they left. */
  #hasJustLeft(from: PlannedPlace, to: PlannedPlace): boolean {
    const behind = to.isAt ? undefined : secondsAround(this.plan, to)?.behind;
    return from.isAt && to.call === from.call + 1 && behind !== undefined && behind <= CLOSE_SECONDS;
  }

  #end(progress: Progress, place: PlannedPlace, time: number): void {
    const { stops } = this.plan.planned.pattern;
    const isLoop = at(stops, 0).station === at(stops, place.call).station;
    // Without a start time, a frequency trip is named by its vehicle, which goes round again under that name.
    const goesAgain = this.plan.dayStart === null && this.trip.startTime === null;
    putDown(progress, goesAgain && isLoop ? { ...place, call: 0, metres: null } : null, time);
    if (goesAgain) progress.lap = time;
    else progress.phase = 'done';
  }

  #standing(progress: Progress): Found[] {
    const place = this.#placeOf(progress);
    const { arrival } = progress;
    return place && arrival !== null ? [this.#found(progress, { call: place.call, arrival, departure: null })] : [];
  }

  #found({ lap }: Progress, { call, arrival, departure }: Crossing): Found {
    const { stops, sequences } = this.plan.planned.pattern;
    return { call, arrival, departure, stop: at(stops, call).id, sequence: at(sequences, call), noticedAt: lap };
  }
}
