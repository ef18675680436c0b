import { DAY, gtfsTime, type HfpJourney, type HfpReport, MINUTE, snug, type Trip, tripKey } from '@linepulse/model';
import type { DifferState } from '../state.ts';
import { snapshotOf } from './clock.ts';
import type { Journey, Sighting } from './tables.ts';

const HEARD_WITHIN_SECONDS = MINUTE;

// Only the line is free text, so with it last no two journeys share a name.
export const nameOf = ([line, direction, serviceDate, startSeconds]: HfpJourney): string =>
  `${serviceDate} ${startSeconds % DAY} ${direction} ${line}`;

function instanceOf([line, direction, serviceDate, startSeconds, , tripId, timetableId]: HfpJourney): Journey['trip'] {
  const startTime = tripId === null ? gtfsTime(startSeconds) : null;
  const key = tripKey({ tripId, serviceDate, startTime, line, direction });
  return { key, tripId, serviceDate, startTime, line, direction, timetableId };
}

/** The journey of a report, brought up to date with it. */
export function followJourney({ journeys }: DifferState, name: string, report: HfpReport): Journey {
  const [event, , , , named, [stage, nextStop]] = report;
  const [, , , , , tripId, timetableId] = named;
  const known = journeys.get(name);
  const isSameTrip = known?.trip.tripId === tripId && known.trip.timetableId === timetableId;
  const firstStop = known?.firstStop ?? nextStop;
  const hasMovedOn = stage === 'onward' || (stage === 'unknown' && nextStop !== null && nextStop !== firstStop);
  const hasLeft = known?.hasLeft || hasMovedOn || (event !== 'VP' && event !== 'ARS');
  if (isSameTrip && known.hasLeft === hasLeft && known.firstStop === firstStop) return known;
  const journey = { trip: instanceOf(named), firstStop, hasLeft, calls: isSameTrip ? known.calls : [] };
  journeys.set(name, journey);
  return journey;
}

/** Most sightings follow one from a second before, and differ from it in little but their time. */
function overwrite(held: Sighting, later: Sighting): void {
  const fields: unknown[] = held;
  for (let field = 0; field < later.length; field++) if (fields[field] !== later[field]) fields[field] = later[field];
}

/**
 * Keeps a journey's newest word for each snapshot still to be cut, whichever of its units spoke.
 *
 * @param winsTie for a sighting dated by its receipt, which many share
 */
export function addSighting(
  { sightings }: DifferState,
  name: string,
  sighting: Sighting,
  { nextSnapshot, winsTie }: { nextSnapshot: number; winsTie: boolean },
): void {
  const [timeMs] = sighting;
  const slotOf = (ms: number) => Math.max(snapshotOf(ms), nextSnapshot);
  const known = sightings.get(name) ?? [];
  const slot = slotOf(timeMs);
  const last = known[known.length - 1];
  if (
    last &&
    last[0] < timeMs &&
    slotOf(last[0]) === slot &&
    (known.length === 1 || slotOf(known.at(-2)?.[0] ?? 0) < slot)
  ) {
    overwrite(last, sighting);
    sightings.touch(name);
    return;
  }
  if (known.some(([ms]) => slotOf(ms) === slot && (ms > timeMs || (ms === timeMs && !winsTie)))) return;
  const kept = known.filter(([ms]) => slotOf(ms) !== slot);
  kept.splice(kept.findLastIndex(([ms]) => ms < timeMs) + 1, 0, sighting);
  sightings.set(name, snug(kept));
}

function tripAt({ trip }: Journey, [, upcomingUntil, stage, stop, station, delay]: Sighting, time: number): Trip {
  const isOver = stage === 'finished' || stage === 'implausible';
  const status = isOver ? stage : time < upcomingUntil ? 'upcoming' : 'running';
  // The spread comes last: fields added after one make a slow object.
  return { status, stop, station, delay: isOver ? null : delay, predictedTime: null, ...trip };
}

/** The journeys heard from in the minute up to a snapshot, as they stood then, in an order that no restart changes. */
export function tripsAt({ journeys, sightings }: DifferState, time: number): Trip[] {
  const trips: Trip[] = [];
  for (const [name, known] of sightings) {
    const journey = journeys.get(name);
    const sighting = known.findLast(([ms]) => ms <= time * 1000);
    if (journey && sighting && sighting[0] >= (time - HEARD_WITHIN_SECONDS) * 1000) {
      trips.push(tripAt(journey, sighting, time));
    }
  }
  return trips.sort((one, other) => (one.key < other.key ? -1 : 1));
}

export function forgetJourneys({ journeys, sightings }: DifferState, heardBefore: number): void {
  for (const [name, known] of sightings) {
    if (known.some(([ms]) => ms >= heardBefore * 1000)) continue;
    sightings.delete(name);
    journeys.delete(name);
  }
}
