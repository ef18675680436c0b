import { at } from '@linepulse/base';
import { localHour } from '@linepulse/model';
import { type Departure, type Platform, platformsOf } from './departures.ts';
import { type Groups, ratio, rounded } from './groups.ts';
import { headwayOf, type LineDay } from './line-day.ts';

const BUNCHED_BELOW = 0.25;
const GAPPED_ABOVE = 1.5;

interface Headway {
  /** Of the departure that ends it. */
  time: number;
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
  const made = departures.flatMap(({ actual, planned }) =>
    actual === null ? [] : { actual, isPlanned: planned !== null },
  );
  made.sort((a, b) => a.actual - b.actual);
  const plan = departures.flatMap(({ planned, ...rest }) => (planned === null ? [] : { planned, ...rest }));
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
  const placed = made.map(({ actual, isPlanned }) => ({ actual, place: isPlanned ? at(places, filled++) : null }));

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
      time: later.actual,
      seconds: later.actual - earlier.actual,
      planned: byFrequency ? [byFrequency] : byTimes,
    };
  });
}

/** Enough of a set of headways to give their mean, and the mean wait of riders who come at random. */
class Moments {
  count = 0;
  sum = 0;
  squares = 0;

  add(seconds: number): void {
    this.count++;
    this.sum += seconds;
    this.squares += seconds ** 2;
  }

  get wait(): number {
    return this.sum === 0 ? 0 : this.squares / (2 * this.sum);
  }
}

export class HeadwayTally {
  readonly #actual = new Moments();
  /** Those of the actual headways that have a plan. */
  readonly #compared = new Moments();
  readonly #planned = new Moments();
  #bunched = 0;
  #gapped = 0;

  add({ seconds, planned }: Headway): void {
    this.#actual.add(seconds);
    const due = planned.at(-1);
    if (due === undefined) return;
    this.#compared.add(seconds);
    for (const each of planned) this.#planned.add(each);
    // Two trips that are planned to leave together have no headway to keep.
    if (seconds < BUNCHED_BELOW * due) this.#bunched++;
    if (due > 0 && seconds > GAPPED_ABOVE * due) this.#gapped++;
  }

  /** In seconds. What needs a plan is null without one. */
  figures() {
    const [actual, compared, planned] = [this.#actual, this.#compared, this.#planned];
    const ifPlanned = (value: number) => (compared.count > 0 ? rounded(value, 1) : null);
    return {
      count: actual.count,
      meanHeadway: ratio(actual.sum, actual.count, 1),
      plannedHeadway: ratio(planned.sum, planned.count, 1),
      bunched: ifPlanned(this.#bunched),
      gapped: ifPlanned(this.#gapped),
      bunchedShare: ratio(this.#bunched, compared.count, 4),
      gappedShare: ratio(this.#gapped, compared.count, 4),
      meanWait: actual.count > 0 ? rounded(actual.wait, 1) : null,
      plannedWait: ifPlanned(planned.wait),
      excessWait: ifPlanned(compared.wait - planned.wait),
    };
  }
}

export function tallyHeadways(groups: Groups<HeadwayTally>, day: LineDay): void {
  const { agency, line, date, timeZone } = day;
  if (line === null) return;
  for (const platform of platformsOf(day)) {
    const { direction, station } = platform;
    for (const headway of headwaysAt(platform, day)) {
      groups.at({ agency, line, direction, station, hour: localHour(headway.time, timeZone), day: date })?.add(headway);
    }
  }
}
