import { at } from '@linepulse/base';
import { DAY, gtfsTime, type HfpJourney, type HfpReport, MINUTE, type Trip, tripKey } from '@linepulse/model';
import type { DifferState } from '../state.ts';
import { snapshotOf } from './clock.ts';
import type { Journey, Sighting } from './tables.ts';

const HEARD_WITHIN_SECONDS = MINUTE;

// Only the line is free text, so with it last no two journeys share a name.
const nameOf = ([line, direction, serviceDate, startSeconds]: HfpJourney): string =>
  `${serviceDate} ${startSeconds % DAY} ${direction} ${line}`;

function instanceOf([line, direction, serviceDate, startSeconds, , tripId, timetableId]: HfpJourney): Journey['trip'] {
  const startTime = tripId === null ? gtfsTime(startSeconds) : null;
  const key = tripKey({ tripId, serviceDate, startTime, line, direction });
  return { key, tripId, serviceDate, startTime, line, direction, timetableId };
}

const isNamed = ({ trip, start, sightings }: Journey, named: HfpJourney): boolean =>
  start === named[3] % DAY &&
  trip.line === named[0] &&
  trip.direction === named[1] &&
  trip.serviceDate === named[2] &&
  sightings.length > 0;

function journeyOf({ journeys }: DifferState, named: HfpJourney): Journey {
  const name = nameOf(named);
  let journey = journeys.get(name);
  if (!journey) {
    const start = named[3] % DAY;
    journey = { name, start, trip: instanceOf(named), firstStop: null, hasLeft: false, calls: [], sightings: [] };
    journeys.set(name, journey);
  }
  return journey;
}

/**
 * The journey of a report, brought up to date with it.
 *
 * @param likely the one that its vehicle named last
 */
export function followJourney(state: DifferState, report: HfpReport, likely: Journey | null): Journey {
  const [event, , , , named, [stage, nextStop]] = report;
  const [, , , , , tripId, timetableId] = named;
  const journey = likely && isNamed(likely, named) ? likely : journeyOf(state, named);
  if (journey.trip.tripId !== tripId || journey.trip.timetableId !== timetableId) {
    journey.trip = instanceOf(named);
    journey.calls = [];
  }
  journey.firstStop ??= nextStop;
  journey.hasLeft ||=
    stage === 'onward' ||
    (stage === 'unknown' && nextStop !== null && nextStop !== journey.firstStop) ||
    (event !== 'VP' && event !== 'ARS');
  state.journeys.touch(journey.name);
  return journey;
}

/** Most sightings follow one from a second before, and differ from it in little but their time. */
function overwrite(held: Sighting, later: Sighting): void {
  held.timeMs = later.timeMs;
  held.upcomingUntil = later.upcomingUntil;
  held.stage = later.stage;
  held.delay = later.delay;
  if (held.stop !== later.stop) held.stop = later.stop;
  if (held.station !== later.station) held.station = later.station;
}

const slotOf = ({ timeMs }: Sighting, nextSnapshot: number): number => Math.max(snapshotOf(timeMs), nextSnapshot);

/**
 * Keeps a journey's newest word for each snapshot still to be cut, whichever of its units spoke.
 *
 * @param winsTie for a sighting dated by its receipt, which many share
 */
export function addSighting(journey: Journey, sighting: Sighting, nextSnapshot: number, winsTie: boolean): void {
  const known = journey.sightings;
  const last = known[known.length - 1];
  const slot = slotOf(sighting, nextSnapshot);
  const isNext = last && last.timeMs < sighting.timeMs && slotOf(last, nextSnapshot) === slot;
  if (isNext && (known.length === 1 || slotOf(at(known, known.length - 2), nextSnapshot) < slot)) {
    overwrite(last, sighting);
  } else journey.sightings = withSighting(known, sighting, nextSnapshot, winsTie);
}

function withSighting(known: Sighting[], sighting: Sighting, nextSnapshot: number, winsTie: boolean): Sighting[] {
  const isRival = (other: Sighting) => slotOf(other, nextSnapshot) === slotOf(sighting, nextSnapshot);
  const wins = ({ timeMs }: Sighting) => timeMs > sighting.timeMs || (timeMs === sighting.timeMs && !winsTie);
  if (known.some((other) => isRival(other) && wins(other))) return known;
  const kept = known.filter((other) => !isRival(other));
  return kept.toSpliced(kept.findLastIndex(({ timeMs }) => timeMs < sighting.timeMs) + 1, 0, sighting);
}

function tripAt({ trip }: Journey, { upcomingUntil, stage, stop, station, delay }: Sighting, time: number): Trip {
  const isOver = stage === 'finished' || stage === 'implausible';
  const status = isOver ? stage : time < upcomingUntil ? 'upcoming' : 'running';
  // The spread comes last: fields added after one make a slow object.
  return { status, stop, station, delay: isOver ? null : delay, predictedTime: null, ...trip };
}

/** The journeys heard from in the minute up to a snapshot, as they stood then, in an order that no restart changes. */
export function tripsAt({ journeys }: DifferState, time: number): Trip[] {
  const trips: Trip[] = [];
  for (const [, journey] of journeys) {
    const sighting = journey.sightings.findLast(({ timeMs }) => timeMs <= time * 1000);
    if (sighting && sighting.timeMs >= (time - HEARD_WITHIN_SECONDS) * 1000)
      trips.push(tripAt(journey, sighting, time));
  }
  return trips.sort((one, other) => (one.key < other.key ? -1 : 1));
}

export function forgetJourneys({ journeys }: DifferState, heardBefore: number): void {
  for (const [name, journey] of journeys) {
    if (journey.sightings.some(({ timeMs }) => timeMs >= heardBefore * 1000)) continue;
    journey.sightings = [];
    journeys.delete(name);
  }
}
