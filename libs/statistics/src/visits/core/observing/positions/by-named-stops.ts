import { metresBetween } from '@linepulse/geo';
import type { Vehicle } from '@linepulse/model';
import { type Surroundings, stationOf } from '@linepulse/timetable';
import type { NamedPlace, Progress } from '../state.ts';
import { CLOSE_SECONDS, MAX_GAP_SECONDS, USUAL_SPEED } from './crossings.ts';
import { believe, type Follower, type Found, type NextTrip, putDown } from './follower.ts';

const placeOf = ({ place }: Progress): NamedPlace | null => (place && 'stop' in place ? place : null);

function secondsBetween(a: NamedPlace, b: NamedPlace): number | null {
  if (a.lon === null || a.lat === null || b.lon === null || b.lat === null) return null;
  return metresBetween({ lat: a.lat, lon: a.lon }, { lat: b.lat, lon: b.lon }) / USUAL_SPEED;
}

function visitAt({ stop, sequence, noticedAt }: NamedPlace, arrival: number | null, departure: number | null): Found[] {
  const isKnown = (stop ?? sequence) !== null && (arrival ?? departure) !== null;
  return isKnown ? [{ stop, sequence, noticedAt, call: null, arrival, departure }] : [];
}

/** Follows a vehicle with no timetable, by the stops that it names. Those it passes unnamed stay unknown. */
export class ByNamedStops implements Follower {
  constructor(private readonly around: Surroundings) {}

  move(progress: Progress, { stop, stopSequence: sequence, stopStatus, lat, lon }: Vehicle, time: number): Found[] {
    const from = placeOf(progress);
    const isNamed = (stop ?? sequence) !== null;
    const noticedAt = sequence === null ? time : null;
    const to: NamedPlace = { stop, sequence, noticedAt, isAt: isNamed && stopStatus === 'stopped', lat, lon };
    if (!isNamed && !from?.isAt) return [];
    if (!from) {
      putDown(progress, to, time);
      return [];
    }
    const order = this.#compare(from, to);
    if (order > 0) return this.#leave(progress, from, to, time);
    if (order === 0) this.#stay(progress, from, { ...to, noticedAt: from.noticedAt }, time);
    else if (progress.isDoubted) putDown(progress, to, time);
    else progress.isDoubted = true;
    return [];
  }

  finish(progress: Progress, time: number, next: NextTrip | null): Found[] {
    const from = placeOf(progress);
    if (!from || from.isAt) return from ? visitAt(from, progress.arrival, null) : [];
    const hasArrived = from.stop !== null && stationOf(from.stop, this.around) === next?.station;
    const seconds = time - progress.placedAt;
    return hasArrived && seconds <= MAX_GAP_SECONDS ? visitAt(from, Math.round(time - seconds / 2), null) : [];
  }

  isAhead(progress: Progress, { stopSequence }: Vehicle): boolean {
    return stopSequence !== null && stopSequence > (placeOf(progress)?.sequence ?? -1);
  }

  /** Above 0 if the second place is a later call, below if an earlier. */
  #compare(from: NamedPlace, to: NamedPlace): number {
    if (from.stop !== null && to.stop !== null) {
      if (stationOf(from.stop, this.around) === stationOf(to.stop, this.around)) return 0;
      // Some feeds number whichever stop comes next 0 or 1.
      if ((to.sequence ?? 0) <= 1 && from.sequence === to.sequence) return 1;
    }
    return from.sequence === null || to.sequence === null ? 1 : to.sequence - from.sequence;
  }

  #stay(progress: Progress, from: NamedPlace, to: NamedPlace, time: number): void {
    // "In transit to" the stop where it stands is a flicker, or a name that lags.
    if (from.isAt && !to.isAt) return;
    const seconds = time - progress.placedAt;
    if (to.isAt && !from.isAt && seconds <= MAX_GAP_SECONDS) {
      progress.arrival = Math.round(progress.placedAt + Math.min(seconds, secondsBetween(from, to) ?? seconds / 2));
    }
    believe(progress, to, time);
  }

  #leave(progress: Progress, from: NamedPlace, to: NamedPlace, time: number): Found[] {
    const { placedAt: start, arrival } = progress;
    const seconds = time - start;
    const measured = secondsBetween(from, to);
    const hasJustLeft = from.isAt && !to.isAt && measured !== null && measured <= CLOSE_SECONDS;
    putDown(progress, to, time);
    if (seconds > MAX_GAP_SECONDS && !hasJustLeft) return visitAt(from, arrival, null);

    const running = Math.min(seconds, measured ?? seconds / 2);
    const dwell = to.isAt ? (seconds - running) / 2 : 0;
    if (to.isAt) progress.arrival = Math.round(time - dwell);
    if (from.isAt) return visitAt(from, arrival, Math.round(time - dwell - running));
    const passedAt = Math.round(start + seconds / (to.isAt ? 3 : 2));
    return visitAt(from, passedAt, passedAt);
  }
}
