import { at, getOrCreate } from '@linepulse/base';
import type { DayTrip } from './day-trip.ts';
import { type Departure, type Platform, platformsOf } from './departures.ts';
import { headwayOf, type LineDay } from './line-day.ts';

const BUNCHED_BELOW = 0.25;
const GAPPED_ABOVE = 1.5;

export interface Headway {
  /** The one that ends it. */
  departure: Departure;
  seconds: number;
  /** The planned headways that it spans: more than one across a cancelled trip, and none without a plan. */
  planned: number[];
}

/** Trips that keep a headway add up where they share a stop: two every ten minutes are one every five. */
function keptHeadway(departures: Departure[], date: string, time: number): number | null {
  let perSecond = 0;
  for (const { dayTrip, call } of departures) {
    const { course } = dayTrip;
    if (!course) continue;
    const start = time - (at(course.trip.departures, call) - at(course.trip.departures, 0));
    perSecond += 1 / (headwayOf(course, date, start) ?? Number.POSITIVE_INFINITY);
  }
  return perSecond > 0 ? 1 / perSecond : null;
}

function headwaysAt({ departures }: Platform, { coverage, date }: LineDay): Headway[] {
  const made = departures.filter((each): each is Departure & { actual: number } => each.actual !== null);
  made.sort((a, b) => a.actual - b.actual);
  const plan = departures.filter((each): each is Departure & { planned: number } => each.planned !== null);
  plan.sort((a, b) => a.planned - b.planned);
  const unseen = departures.flatMap((departure) => (departure.unseen ? [departure.unseen] : []));
  const kept = [
    ...new Map(
      plan
        .filter(({ dayTrip }) => !dayTrip.course?.isTimed)
        .map((each) => [`${each.call} ${each.dayTrip.tripId}`, each]),
    ).values(),
  ];

  // Riders do not mind which vehicle comes, so the nth departure fills the nth planned place, even after overtaking.
  const places = plan.flatMap(({ actual }, index) => (actual === null ? [] : index));
  let filled = 0;
  const placed = made.map((departure) => ({
    departure,
    actual: departure.actual,
    place: departure.planned === null ? null : at(places, filled++),
  }));

  return placed.slice(1).flatMap((later, index): Headway | [] => {
    const earlier = at(placed, index);
    const to = later.place ?? plan.findIndex(({ planned }) => planned >= later.actual);
    const spanned =
      to < 1 ? [] : plan.slice(earlier.place !== null && later.place !== null ? earlier.place : to - 1, to + 1);
    const isBroken =
      !coverage.holds(earlier.actual, later.actual) ||
      spanned.slice(1, -1).some((departure) => departure.unseen) ||
      unseen.some(([since, until]) => since < later.actual && until > earlier.actual);
    if (isBroken) return [];
    const byTimes = spanned.slice(1).map(({ planned }, place) => planned - at(spanned, place).planned);
    const [since = earlier.actual, until = since] = spanned.slice(-2).map(({ planned }) => planned);
    // A pause between two spans of service by frequency is as planned.
    const isPause = keptHeadway(kept, date, (since + until) / 2) === null;
    const byFrequency = isPause ? null : keptHeadway(kept, date, since);
    return {
      departure: later.departure,
      seconds: later.actual - earlier.actual,
      planned: byFrequency ? [byFrequency] : byTimes,
    };
  });
}

/** For each trip, the headway that ends with each of its departures. */
export function headwaysOf(day: LineDay): Map<DayTrip, (Headway | undefined)[]> {
  const byTrip = new Map<DayTrip, Headway[]>();
  if (day.line === null || day.dayTrips.every(({ status }) => status !== 'observed')) return byTrip;
  for (const headway of platformsOf(day).flatMap((platform) => headwaysAt(platform, day))) {
    const { dayTrip, call } = headway.departure;
    getOrCreate(byTrip, dayTrip, () => new Array(dayTrip.stops.length))[call] = headway;
  }
  return byTrip;
}

/** Null without a plan. Two trips that are planned to leave together have no headway to keep. */
export function spacingOf({ seconds, planned }: Headway): 'bunched' | 'gapped' | 'regular' | null {
  const due = planned.at(-1);
  if (due === undefined) return null;
  if (seconds < BUNCHED_BELOW * due) return 'bunched';
  return due > 0 && seconds > GAPPED_ABOVE * due ? 'gapped' : 'regular';
}
