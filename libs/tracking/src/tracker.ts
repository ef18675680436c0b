import { type Finding, HOUR, MINUTE, type Vehicle } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { closeCoordinates, followCoordinates } from './by-coordinates.ts';
import { closeNamedStops, followNamedStops } from './by-named-stops.ts';
import { trackAfterChange } from './handover.ts';
import type { TrackedPassage, TripPlace } from './results.ts';
import { lastFixOf, type Track, type TrackerState } from './state.ts';
import { Step } from './step.ts';
import { relearnWhenDue, SILENT_SECONDS } from './timing/driving.ts';

/** A fix that comes sooner than this after the last, and says the same, adds nothing. */
const THIN_TO_SECONDS = 9;
/** Longer than a layover. A trip is remembered longer, so that a vehicle with a stale id cannot run it again. */
const FORGET_AFTER_SECONDS = { vehicle: 30 * MINUTE, trip: HOUR };
const CLEAR_CONTRADICTIONS = 4;

/** One step of a feed's tracker: it takes in one message's fixes, and gathers what they show. */
export class Tracker {
  readonly passages: TrackedPassage[];
  readonly #step: Step;

  /** @param timetables the network's, the one in force first */
  constructor(
    private readonly state: TrackerState,
    timetables: readonly Timetable[],
  ) {
    this.#step = new Step(state, timetables);
    this.passages = this.#step.passages;
  }

  /**
   * Takes in a vehicle's fix, and keeps no hold on the object. One that is no newer than the last is ignored.
   *
   * @param messageTime stands in where the vehicle has no timestamp
   */
  see(vehicle: Vehicle, messageTime: number): void {
    const { key, trip, stop, lat, lon } = vehicle;
    const time = Math.floor(vehicle.time ?? messageTime);
    const tripKey = trip?.key ?? null;
    const isStopped = vehicle.stopStatus === 'stopped';
    const known = this.state.tracks.get(key);
    const isSameTrip = known?.tripKey === tripKey;
    if (known) {
      const isNews = !isSameTrip || (known.named !== null && (known.stop !== stop || known.isStopped !== isStopped));
      if (time - known.time < (isNews ? 1 : THIN_TO_SECONDS)) return;
    } else if (!trip && this.#step.timetables.inUse.length === 0) return;

    const track = known && isSameTrip ? known : trackAfterChange(this.state, known, vehicle, time);
    const hasCoordinates = lat !== null && lon !== null;
    // One fix without coordinates among others is a dropout.
    if (!hasCoordinates && track.runs.length > 0 && time - (lastFixOf(track)?.time ?? 0) < MINUTE) return;
    relearnWhenDue(track, time);
    track.time = time;
    track.tripKey = tripKey;
    track.stop = stop;
    track.isStopped = isStopped;
    track.isSilent = false;
    if (track === known) this.state.tracks.touch(key);
    else this.state.tracks.set(key, track);

    const isFollowed = hasCoordinates && followCoordinates(this.#step, track, vehicle, lat, lon);
    if (!hasCoordinates && track.fixes.length > 0) closeCoordinates(this.#step, track, time);
    if (trip && !isFollowed) followNamedStops(this.#step, track, vehicle, trip);
    else if (track.named) {
      closeNamedStops(this.#step, track, null);
      track.named = null;
    }
  }

  /** Settles what silent vehicles left open, and takes their places away. Call it after each snapshot's fixes. */
  sweep(time: number): void {
    this.#sweep(time, time);
  }

  #sweep(time: number, watchedUntil: number): void {
    const { tracks, leads } = this.state;
    const due: [string, Track][] = [];
    for (const [key, track] of tracks) {
      if (time - track.time >= (track.isSilent ? FORGET_AFTER_SECONDS.vehicle : SILENT_SECONDS)) due.push([key, track]);
    }
    // A table has no order of its own.
    for (const [key, track] of due.sort(([a], [b]) => (a < b ? -1 : 1))) {
      if (!track.isSilent) {
        closeCoordinates(this.#step, track, watchedUntil);
        closeNamedStops(this.#step, track, null);
      }
      track.isSilent = true;
      if (time - track.time >= FORGET_AFTER_SECONDS.vehicle) tracks.delete(key);
      else tracks.touch(key);
    }
    for (const [tripKey, lead] of leads) {
      if (!lead.isLost && time - lead.time >= SILENT_SECONDS) this.#step.losePlace(tripKey);
      if (time - lead.time >= FORGET_AFTER_SECONDS.trip) leads.delete(tripKey);
    }
  }

  /** Settles everything, and empties the tables. */
  end(): void {
    let newest = 0;
    for (const [, { time }] of this.state.tracks) newest = Math.max(newest, time);
    this.#sweep(Number.POSITIVE_INFINITY, newest);
  }

  /** What is wrong with the feed's vehicles as they now stand. It goes through all of them. */
  findings(): Finding[] {
    const ids: string[] = [];
    for (const [, { vehicleId, contradictions, isSilent }] of this.state.tracks) {
      if (contradictions >= CLEAR_CONTRADICTIONS && !isSilent) ids.push(vehicleId);
    }
    if (ids.length === 0) return [];
    const message = 'The coordinates of some vehicles contradict their stop status. The coordinates are believed.';
    return [{ code: 'stop-status-contradicted', message, count: ids.length, example: ids.sort()[0] ?? null }];
  }

  /** Where the vehicle that speaks for a trip is. */
  placeOfTrip(tripKey: string): TripPlace | null {
    const lead = this.state.leads.get(tripKey);
    return lead && !lead.isLost ? lead.place : null;
  }

  /** Null unless the vehicle speaks for a trip. */
  placeOfVehicle(vehicleId: string): TripPlace | null {
    const tripKey = this.state.tracks.get(vehicleId)?.placedOn;
    const place = tripKey ? this.placeOfTrip(tripKey) : null;
    return place?.vehicleId === vehicleId ? place : null;
  }
}
