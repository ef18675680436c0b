import {
  isFromPosition,
  isImplausible,
  isWithdrawn,
  MINUTE,
  type PositionPassage,
  type Prediction,
  type Trip,
  type Vehicle,
} from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { Tracker, type TripPlace } from '@linepulse/tracking';
import type { Forecasting } from './forecasting.ts';
import type { DifferState, Load } from './state.ts';

const DELAY_LASTS_SECONDS = 3 * MINUTE;
/** Far more than a vehicle tells between leaving a stop and the tracker being sure of it. */
const KEPT_LOADS = 12;

/** The trip that a vehicle's place makes. One that keeps a headway has no delay, and makes none. */
function tripAt(place: TripPlace | null, time: number): Trip | null {
  if (!place || place.delay === null || time - place.time >= DELAY_LASTS_SECONDS) return null;
  const { trip, delay, isWaiting, isFinished, plannedStart } = place;
  const isUpcoming = isWaiting && time < (plannedStart ?? time);
  const status = isFinished ? 'finished' : isImplausible(delay) ? 'implausible' : isUpcoming ? 'upcoming' : 'running';
  const isAhead = status === 'running' || status === 'upcoming';
  // Spelt out, as a spread takes several times as long.
  return {
    key: trip.key,
    tripId: trip.tripId,
    serviceDate: trip.serviceDate,
    startTime: trip.startTime,
    line: trip.line,
    direction: trip.direction,
    timetableId: trip.timetableId,
    added: trip.added,
    copyOf: trip.copyOf,
    isReplacement: trip.isReplacement,
    status,
    stop: isAhead ? place.stop : null,
    station: isAhead ? place.station : null,
    delay: isAhead ? delay : null,
    predictedTime: null,
    fixTime: place.time,
    forecast: undefined,
  } satisfies Trip & Record<keyof Trip, unknown>;
}

/** Runs a feed's tracker for one diff, and turns what it finds into passages, trips and vehicles. */
export class Following {
  readonly #tracker: Tracker;
  #sortedKeys: string[] | undefined;
  /** Set for a feed of snapshots. HFP's vehicles say their own delays. */
  forecasting: Forecasting | null = null;

  constructor(
    private readonly state: DifferState,
    timetables: readonly Timetable[],
    private readonly onPassage: (passage: PositionPassage) => void,
  ) {
    this.#tracker = new Tracker(state, timetables);
  }

  /** Takes in a new fix. */
  see(vehicle: Vehicle, messageTime: number): void {
    this.#noteLoad(vehicle, vehicle.time ?? messageTime);
    this.#tracker.see(vehicle, messageTime);
    this.#passOn();
  }

  sweep(time: number): void {
    this.#tracker.sweep(time);
    this.#passOn();
  }

  end(): void {
    this.#tracker.end();
    // An arrival that is reckoned for after the feed's last word has not been seen to happen.
    const lastTime = this.state.counters.get('time') ?? 0;
    for (const passage of this.#tracker.passages) {
      passage.calls = passage.calls.filter(({ arrival, departure }) => departure || (arrival?.time ?? 0) <= lastTime);
    }
    this.#passOn();
  }

  findings() {
    return this.#tracker.findings();
  }

  /** The vehicle with the trip that was worked out for it, if it names none. */
  withTrip(vehicle: Vehicle): Vehicle {
    const place = vehicle.trip ? null : this.#tracker.placeOfVehicle(vehicle.key);
    return place?.isInferred ? { ...vehicle, trip: place.trip, isInferred: true } : vehicle;
  }

  /** The feed's own word on a trip, unless that has no delay and the trip's vehicle gives one. */
  withDelay(trip: Trip, time: number): Trip {
    if (trip.delay !== null || isWithdrawn(trip)) return trip;
    const placed = tripAt(this.#tracker.placeOfTrip(trip.key), time);
    return placed && placed.delay !== null ? placed : trip;
  }

  /** The trips that vehicles are on, but for some. Each is made when it is asked for, and is soon garbage. */
  *tripsBut(isLeftOut: (key: string) => boolean, time: number): Iterable<Trip> {
    for (const key of this.#tripKeys()) {
      const trip = isLeftOut(key) ? null : tripAt(this.#tracker.placeOfTrip(key), time);
      if (trip) yield trip;
    }
  }

  /** Our forecast for a trip from positions, if it has calls ahead. */
  forecastOf({ key, delay }: Trip): string | undefined {
    const place = delay === null ? null : this.#tracker.placeOfTrip(key);
    return place ? this.forecasting?.forecastAt(place) : undefined;
  }

  /** The samples of all our forecasts as they stand published. */
  *forecastSamples(): Iterable<Prediction> {
    const placed = (key: string) => {
      const known = this.state.trip.get(key);
      return known?.missingSince === null && isFromPosition(known.value) ? known.value : undefined;
    };
    const isPlaced = (key: string) => placed(key) !== undefined;
    for (const key of this.#tripKeys()) {
      const trip = placed(key);
      if (trip && this.forecasting) yield* this.forecasting.samplesOf(trip, isPlaced);
    }
  }

  /** Those that a vehicle still has a place on, in an order that no restart changes. The fixes must all be in. */
  #tripKeys(): string[] {
    if (this.#sortedKeys) return this.#sortedKeys;
    this.#sortedKeys = [];
    for (const [key, { isLost }] of this.state.leads) if (!isLost) this.#sortedKeys.push(key);
    return this.#sortedKeys.sort();
  }

  #noteLoad({ key, occupancy, occupancyPercent }: Vehicle, time: number): void {
    const loads = this.state.loads.get(key) ?? [];
    const [, last = null, lastPercent = null] = loads.at(-1) ?? [];
    if (occupancy === last && occupancyPercent === lastPercent) return;
    this.state.loads.set(key, [...loads.slice(1 - KEPT_LOADS), [time, occupancy, occupancyPercent]]);
  }

  #passOn(): void {
    const { passages } = this.#tracker;
    if (passages.length === 0) return;
    for (const passage of passages.splice(0)) {
      this.forecasting?.learn(passage);
      const { trip, vehicleId, saidAt, calls } = passage;
      const loads: Load[] = this.state.loads.get(vehicleId) ?? [];
      const loaded = calls.map((call) => {
        // The first fix after the stop is the first that counts all who boarded there.
        const { by = Number.NEGATIVE_INFINITY } = call.departure ?? {};
        const [, occupancy = null, occupancyPercent = null] = loads.findLast(([since]) => since <= by) ?? [];
        const { stop, sequence, noticedAt, arrival, departure } = call;
        return { call: call.call, stop, sequence, noticedAt, arrival, departure, occupancy, occupancyPercent };
      });
      this.onPassage({ trip, vehicleId, saidAt, calls: loaded });
    }
  }
}
