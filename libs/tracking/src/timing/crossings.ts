import type { Route } from '../geometry/route.ts';
import type { Spot } from '../place.ts';
import type { Crossing } from '../results.ts';
import { crossingAt, type Pace, rampSeconds, USUAL_STOP_SECONDS } from './driving.ts';

/** A fix near a stop may be of a vehicle that is still braking, or already pulling away, by up to this. */
const NEAR_STOP_SECONDS = 8;
/** By what share a vehicle's speed differs from one stretch to the next. A road with no shape has an unknown length too. */
const SPEED_DOUBT = { shaped: 0.4, straight: 0.5 };

export interface Sighting extends Spot {
  metres: number;
  time: number;
  /** It stands between stops, as at a red light. */
  isHalted: boolean;
}

/** The times of one call that fall between two fixes. */
export interface CallTimes {
  call: number;
  arrival: Crossing | null;
  departure: Crossing | null;
}

/**
 * Times the stops between two sightings. The vehicle drives at its own speed, or faster if it must have. The time
 * left over is lost where it was seen to halt, and at the stops: first in braking and pulling away, and then in standing.
 */
export function crossingsBetween(route: Route, from: Sighting, to: Sighting, pace: Pace): CallTimes[] {
  const lastCall = to.isAt ? to.call : to.call - 1;
  const count = lastCall - from.call + 1;
  const start =
    from.isAt && from.call > 0
      ? route.metresOf(from.call)
      : Math.min(from.metres, route.metresOf(from.call + Number(from.isAt)));
  const end = Math.max(start + 1, to.isAt ? route.metresOf(to.call) : to.metres);
  const seconds = to.time - from.time;
  const driving = Math.min(seconds, (end - start) / pace.speed);
  // A long stay at a terminus says nothing of the road.
  const hindered = pace.roadShare * Math.min(seconds - driving, driving);
  const speed = (end - start) / (driving + hindered);
  const spare = seconds - driving - hindered;

  // A wait in which the vehicle was seen lies only partly between these fixes, but is surely there, so all count alike.
  const waits = count + Number(from.isHalted) + Number(to.isHalted);
  const isTerminus = (call: number) => call === 0 || call === route.lastCall;
  const termini = Number(from.call === 0) + Number(lastCall === route.lastCall);
  const usual = termini > 0 ? Math.min(spare / waits, USUAL_STOP_SECONDS) : spare / waits;
  const atTerminus = (spare - usual * (waits - termini)) / Math.max(1, termini);

  const after = from.time - NEAR_STOP_SECONDS * Number(from.isAt);
  const by = to.time + NEAR_STOP_SECONDS * Number(to.isAt);
  const crossing = (time: number, span: number) => {
    const reckoned = waits === 1 ? span : Math.min(time - from.time, to.time - time) + spare / 2;
    return crossingAt(
      time,
      after,
      by,
      NEAR_STOP_SECONDS + reckoned * SPEED_DOUBT[route.hasShape ? 'shaped' : 'straight'] + spare / 4,
    );
  };
  const times: CallTimes[] = [];
  let lostSoFar = from.isHalted ? usual : 0;
  for (let call = from.call; call <= lastCall; call++) {
    const hasArrival = !(from.isAt && call === from.call);
    const hasDeparture = !(to.isAt && call === to.call);
    const lost = isTerminus(call) ? atTerminus : usual;
    const ramp = Math.min(rampSeconds(speed), lost / (Number(hasArrival) + Number(hasDeparture)));
    const metres = hasArrival ? Math.max(start, Math.min(end, route.metresOf(call))) : start;
    const reached = from.time + lostSoFar + (metres - start) / speed;
    const [arrival, departure] = [reached + ramp, reached + lost - ramp];
    times.push({
      call,
      arrival: hasArrival ? crossing(arrival, arrival - from.time) : null,
      departure: hasDeparture ? crossing(departure, to.time - departure) : null,
    });
    lostSoFar += lost;
  }
  return times;
}
