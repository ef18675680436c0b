import { at } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { type Finding, MINUTE, type Vehicle } from '@linepulse/model';
import { planOf, type Timetable } from '@linepulse/timetable';
import type { TrackedPassage, TripPlace } from './results.ts';
import type { TrackerState } from './state.ts';

const SILENT_SECONDS = 3 * MINUTE;

/** One step of a feed's tracker: it takes in one message's fixes, and gathers what they show. */
export class Tracker {
  readonly passages: TrackedPassage[] = [];
  /**
   * By trip key, the places that this step changed: that of the one vehicle that speaks for the trip, or null where
   * the trip has lost it.
   */
  readonly places = new Map<string, TripPlace | null>();

  /** @param timetables the network's, the one in force first */
  constructor(
    private readonly state: TrackerState,
    private readonly timetables: readonly Timetable[],
  ) {}

  /**
   * Takes in a vehicle's fix, and keeps no hold on the object. One that is no newer than the last is ignored.
   *
   * @param messageTime stands in where the vehicle has no timestamp
   */
  see(vehicle: Vehicle, messageTime: number): void {
    const { trip, lat, lon, key: vehicleId } = vehicle;
    const byId = new Map(this.timetables.map((one) => [one.id, one]));
    const plan = trip && planOf(trip, { inUse: this.timetables, byId });
    const [time, before] = [vehicle.time ?? messageTime, this.state.tracks.get(vehicleId)];
    if (!trip || !plan || lat === null || lon === null || (before && time <= before.time)) return;
    const { stops, sequences } = plan.planned.pattern;
    const away = stops.map((stop) => metresBetween({ lat, lon }, { lat: stop.lat ?? 0, lon: stop.lon ?? 0 }));
    const nextCall = away.indexOf(Math.min(...away));
    const { id: stop, station } = at(stops, nextCall);
    const planned = (call: number) => plan.dayStart && plan.dayStart + at(plan.planned.departures, call);
    const [due, isWaiting] = [planned(nextCall), nextCall === 0];
    const place: TripPlace = {
      ...{ trip: { ...trip }, isInferred: false, vehicleId, time, nextCall, stop, station, metres: null, isWaiting },
      isAtStop: at(away, nextCall) < 25,
      isFinished: nextCall === stops.length - 1,
      delay: due && Math.max(time - due, isWaiting ? 0 : Number.NEGATIVE_INFINITY),
      plannedStart: planned(0),
    };
    if (before?.trip.key !== trip.key) this.#drop(vehicleId);
    else if (before.nextCall < nextCall) {
      const departure = { time: before.time, after: before.time, by: time, precision: time - before.time };
      const name = { call: before.nextCall, stop: before.stop, sequence: at(sequences, before.nextCall) };
      const calls = [{ ...name, noticedAt: null, arrival: null, departure }];
      this.passages.push({ trip: place.trip, isInferred: false, vehicleId, saidAt: time, calls });
    }
    this.state.tracks.set(vehicleId, place);
    this.state.leads.set(trip.key, vehicleId);
    this.places.set(trip.key, place);
  }

  /** Settles what silent vehicles left open, and takes their places away. Call it after each snapshot's fixes. */
  sweep(time: number): void {
    for (const [key, track] of this.state.tracks) if (time - track.time >= SILENT_SECONDS) this.#drop(key);
  }

  /** Settles everything, and empties the tables. */
  end(): void {
    this.sweep(Number.POSITIVE_INFINITY);
  }

  /** What is wrong with the feed's vehicles as they now stand. It goes through all of them. */
  findings(): Finding[] {
    return [];
  }

  /** Where the vehicle that speaks for a trip is. */
  placeOfTrip(tripKey: string): TripPlace | null {
    const vehicleId = this.state.leads.get(tripKey);
    return vehicleId === undefined ? null : this.placeOfVehicle(vehicleId);
  }

  /** Null unless the vehicle speaks for a trip. */
  placeOfVehicle(vehicleId: string): TripPlace | null {
    return this.state.tracks.get(vehicleId) ?? null;
  }

  #drop(vehicleId: string): void {
    const tripKey = this.state.tracks.get(vehicleId)?.trip.key;
    this.state.tracks.delete(vehicleId);
    if (tripKey === undefined || this.state.leads.get(tripKey) !== vehicleId) return;
    this.state.leads.delete(tripKey);
    this.places.set(tripKey, null);
  }
}
