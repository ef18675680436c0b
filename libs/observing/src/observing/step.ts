import { at, getOrCreate } from '@linepulse/base';
import {
  DAY,
  isImplausible,
  isSameInstance,
  localDate,
  NEAR_TERM_SECONDS,
  partitionOf,
  shardRecordKey,
  type TripInstance,
} from '@linepulse/model';
import { lastCallOf, type Plan, type Surroundings, secondsAt, stationOf } from '@linepulse/timetable';
import type { Candidate, TripRecord } from '../merging/trip-record.ts';
import { delayOfVisit } from '../visit.ts';
import type { FeedTrip, NotedCall, ObserverState } from './state.ts';

function plannedPart(plan: Plan, call: number) {
  const { dayStart, planned } = plan;
  return {
    station: at(planned.pattern.stops, call).station,
    plannedArrival: dayStart === null ? null : dayStart + secondsAt(planned.arrivals, call),
    plannedDeparture: dayStart === null ? null : dayStart + secondsAt(planned.departures, call),
    timing: at(planned.pattern.timings, call),
    isFirst: call === 0,
    isLast: call === lastCallOf(plan),
  };
}

function unplannedPart({ stop, plannedArrival, plannedDeparture }: NotedCall, around: Surroundings) {
  const station = stop === null ? null : stationOf(stop, around);
  return {
    station,
    plannedArrival: plannedArrival ?? null,
    plannedDeparture: plannedDeparture ?? null,
    timing: null,
    isFirst: false,
    isLast: false,
  };
}

function isPlausible(visit: Candidate): boolean {
  const times = [visit.actualArrival, visit.actualDeparture, visit.plannedDeparture];
  const isRecent = times.every((time) => time === null || Math.abs(time - visit.saidAt) <= 2 * DAY);
  return isRecent && !isImplausible(delayOfVisit(visit));
}

function instanceOf(named: TripInstance, added: boolean | undefined): TripInstance {
  const { key, tripId, serviceDate, startTime, line, direction, timetableId, copyOf, isReplacement } = named;
  return { key, tripId, serviceDate, startTime, line, direction, timetableId, added, copyOf, isReplacement };
}

/** What only positions tell of a call. */
type Seen = Pick<Candidate, 'arrivalSpan' | 'departureSpan' | 'occupancy' | 'occupancyPercent'>;
const UNSEEN: Seen = { occupancy: null, occupancyPercent: null };

/** One publication of one feed on its way through a shard. It gathers what there is to write. */
export class Step {
  readonly #visits = new Map<FeedTrip, Candidate[]>();

  constructor(
    readonly state: ObserverState,
    readonly feed: string,
    readonly around: Surroundings,
    /** That of the feed's last snapshot before this publication. */
    readonly previousTime: number,
  ) {}

  keyOf(trip: TripInstance): string {
    return shardRecordKey(partitionOf(trip), this.feed, trip.key);
  }

  /** The trip as this feed tells of it, begun if need be. It is marked to be stored and written. */
  meet(named: TripInstance, time: number): FeedTrip {
    const key = this.keyOf(named);
    const feedTrip = this.state.runs.get(key) ?? this.#begin(key, named, time);
    if (!isSameInstance(feedTrip.trip, named)) feedTrip.trip = instanceOf(named, named.added ?? feedTrip.trip.added);
    feedTrip.firstSeen = Math.min(feedTrip.firstSeen, time);
    feedTrip.lastSeen = Math.max(feedTrip.lastSeen, time);
    this.state.runs.touch(key);
    getOrCreate(this.#visits, feedTrip, () => []);
    return feedTrip;
  }

  #begin(key: string, named: TripInstance, time: number): FeedTrip {
    const feedTrip: FeedTrip = {
      feed: this.feed,
      trip: instanceOf(named, named.added),
      serviceDate: named.serviceDate ?? localDate(time, this.around.timeZone),
      status: 'listed',
      statusAt: null,
      firstSeen: time,
      lastSeen: time,
      isListed: false,
      calls: [],
    };
    this.state.runs.set(key, feedTrip);
    return feedTrip;
  }

  /** @param call its index in the plan, if it has one */
  tell(
    feedTrip: FeedTrip,
    plan: Plan | null,
    word: NotedCall,
    call: number | null,
    vehicleId: string | null,
    seen: Seen = UNSEEN,
  ): void {
    const { stop, sequence, noticedAt, source, skipped, saidAt, arrival, departure } = word;
    const part = plan && call !== null ? plannedPart(plan, call) : unplannedPart(word, this.around);
    // Waiting before a trip, or after it, is no part of it.
    const actualArrival = part.isFirst || arrival === null ? null : Math.min(arrival, departure ?? arrival);
    const actualDeparture = part.isLast && arrival !== null ? null : departure;
    if (arrival !== null && actualArrival === null && actualDeparture === null) return;
    const arrivalSpan = actualArrival === null ? undefined : seen.arrivalSpan;
    const departureSpan = actualDeparture === null ? undefined : seen.departureSpan;
    const visit = {
      stop,
      sequence,
      station: part.station,
      plannedArrival: part.plannedArrival,
      plannedDeparture: part.plannedDeparture,
      timing: part.timing,
      isFirst: part.isFirst,
      isLast: part.isLast,
      actualArrival,
      actualDeparture,
      source,
      skipped,
      vehicleId,
      saidAt,
      noticedAt,
      arrivalSpan,
      departureSpan,
      precision: (departureSpan ?? arrivalSpan)?.[2] ?? this.#precisionOf(word),
      occupancy: seen.occupancy,
      occupancyPercent: seen.occupancyPercent,
    };
    if (isPlausible(visit)) getOrCreate(this.#visits, feedTrip, () => []).push(visit);
  }

  /** A stated time is taken at its word. A stop that was dropped was left between the last two snapshots. */
  #precisionOf({ source, saidAt, arrival, departure }: NotedCall): number | null {
    const time = departure ?? arrival;
    if (time === null) return null;
    if (source !== 'prediction') return 0;
    return Math.round(Math.min(Math.max(saidAt - time, time - this.previousTime), NEAR_TERM_SECONDS));
  }

  records(): TripRecord[] {
    return [...this.#visits].map(([{ trip, serviceDate, status, statusAt, firstSeen, lastSeen }, visits]) => {
      const { key, tripId, startTime, line, direction, timetableId, added = false, copyOf, isReplacement } = trip;
      const isDated = trip.serviceDate !== null;
      return {
        key,
        tripId,
        serviceDate,
        startTime,
        line,
        direction,
        timetableId,
        added,
        copyOf,
        isReplacement,
        isDated,
        status,
        statusAt,
        firstSeen,
        lastSeen,
        visits,
      };
    });
  }
}
