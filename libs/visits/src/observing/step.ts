import { at, DAY, getOrCreate, localDate, partitionOf, shardRecordKey, type TripInstance } from '@linepulse/model';
import { isImplausible } from '@linepulse/realtime';
import type { Candidate, Sighting } from '../merging/sighting.ts';
import { delayOfVisit } from '../visit.ts';
import { lastCallOf, type Plan, type Surroundings, stationOf } from './plan.ts';
import type { NotedCall, ObserverState, Run } from './state.ts';

/** A feed's word on a call, and the call's index in the plan if it has one. */
export interface Word extends NotedCall {
  call: number | null;
  vehicleId: string | null;
}

function plannedPart(plan: Plan, call: number) {
  const { dayStart, planned } = plan;
  return {
    station: at(planned.pattern.stops, call).station,
    plannedArrival: dayStart === null ? null : dayStart + at(planned.arrivals, call),
    plannedDeparture: dayStart === null ? null : dayStart + at(planned.departures, call),
    timing: at(planned.pattern.timings, call),
    isFirst: call === 0,
    isLast: call === lastCallOf(plan),
  };
}

const UNPLANNED = { plannedArrival: null, plannedDeparture: null, timing: null, isFirst: false, isLast: false };

function isPlausible(visit: Candidate): boolean {
  const times = [visit.actualArrival, visit.actualDeparture, visit.plannedDeparture];
  const isRecent = times.every((time) => time === null || Math.abs(time - visit.saidAt) <= 2 * DAY);
  return isRecent && !isImplausible(delayOfVisit(visit));
}

/** One publication of one feed on its way through a shard. It gathers what there is to write. */
export class Step {
  readonly #news = new Map<Run, Candidate[]>();

  constructor(
    readonly state: ObserverState,
    readonly feed: string,
    readonly around: Surroundings,
  ) {}

  keyOf(trip: TripInstance): string {
    return shardRecordKey(partitionOf(trip), this.feed, trip.key);
  }

  /** The trip's run, begun if need be. It is marked to be stored and written. */
  meet(named: TripInstance, time: number): Run {
    const { key, tripId, serviceDate, startTime, line, direction, timetableId, added } = named;
    const trip = { key, tripId, serviceDate, startTime, line, direction, timetableId, added };
    const runKey = this.keyOf(trip);
    const run = this.state.runs.get(runKey) ?? {
      feed: this.feed,
      trip,
      serviceDate: serviceDate ?? localDate(time, this.around.timeZone),
      status: 'listed',
      statusAt: null,
      firstSeen: time,
      lastSeen: time,
      isListed: false,
      calls: [],
    };
    run.trip = { ...trip, added: added ?? run.trip.added };
    run.firstSeen = Math.min(run.firstSeen, time);
    run.lastSeen = Math.max(run.lastSeen, time);
    this.state.runs.set(runKey, run);
    getOrCreate(this.#news, run, () => []);
    return run;
  }

  tell(run: Run, plan: Plan | null, word: Word): void {
    const { stop, sequence, noticedAt, source, skipped, saidAt, vehicleId, call, arrival, departure } = word;
    const station = stop === null ? null : stationOf(stop, this.around);
    const part = plan && call !== null ? plannedPart(plan, call) : { station, ...UNPLANNED };
    // Waiting before a trip, or after it, is no part of it.
    const actualArrival = part.isFirst || arrival === null ? null : Math.min(arrival, departure ?? arrival);
    const actualDeparture = part.isLast && arrival !== null ? null : departure;
    if (arrival !== null && actualArrival === null && actualDeparture === null) return;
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
    };
    if (isPlausible(visit)) getOrCreate(this.#news, run, () => []).push(visit);
  }

  sightings(): Sighting[] {
    return [...this.#news].map(([{ trip, serviceDate, status, statusAt, firstSeen, lastSeen }, visits]) => {
      const { key, tripId, startTime, line, direction, timetableId, added = false } = trip;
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
