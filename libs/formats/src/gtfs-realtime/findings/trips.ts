import { type Finding, isoDate, localDate } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import type { TripReading } from '../trips/read-trip.ts';
import { share } from './finding.ts';

/** Fewer trips than this can all be on time to the second by chance. */
const MIN_TRIPS_TO_DOUBT_ZEROS = 20;
/** One is shown, but it may yet give way to a newer update of its trip. */
const EXAMPLES_KEPT = 10;

const ADD_TIMETABLE = /Add the GTFS timetable.*/;

/** For a feed whose timetable was given but is not there: the advice to add one would point away from the cause. */
export const blamingTimetable = (findings: Finding[]): Finding[] =>
  findings.map((finding) => ({
    ...finding,
    message: finding.message.replace(ADD_TIMETABLE, 'That needs the timetable, which has not been imported.'),
  }));

/** How well a snapshot's trip updates could be measured. */
export interface TripCounts {
  /** Trips that a timetable should have times for: not added ones, or those that keep a headway. 0 without a timetable. */
  matchable: number;
  matched: number;
  running: number;
  runningWithoutDelay: number;
  unmatchedStopUpdates: number;
}

function nameOf({ trip }: TripReading): string {
  return trip.tripId === null ? `route ${trip.line} at ${trip.startTime}` : `trip ${trip.tripId}`;
}

const IDS_IN_DOUBT =
  'Where just one trip of the day has their route, direction and start time, they are taken for that one. ' +
  'Check that the feed and the timetable are of one release.';

function contradictionOf({ trip, contradiction }: TripReading): string {
  const sent = `trip ${contradiction?.tripId} on ${trip.serviceDate}`;
  return contradiction?.tripId === trip.tripId ? sent : `${sent}, taken for ${trip.tripId}`;
}

function strayStopOf(reading: TripReading): string {
  const [stop] = reading.unmatchedStops;
  return `${nameOf(reading)}, stop ${stop?.stopId ?? 'not given'}, sequence ${stop?.sequence ?? 'not given'}`;
}

/** How often something was seen, and in which trips first. */
class Cases {
  count = 0;
  #examples: TripReading[] = [];

  add(reading: TripReading, count: number): void {
    this.count += count;
    if (count < 0) this.#examples = this.#examples.filter(({ trip }) => trip.key !== reading.trip.key);
    else if (this.#examples.length < EXAMPLES_KEPT) this.#examples.push(reading);
  }

  finding(code: string, message: string, describe = nameOf): Finding[] {
    const [first] = this.#examples;
    return this.count > 0 ? [{ code, message, count: this.count, example: first ? describe(first) : null }] : [];
  }
}

function whyUnmatched({ dates, stopTimeCount, timeZone }: Timetable, time: number): string {
  if (stopTimeCount === 0) return 'The timetable has no stop times; use a complete one.';
  const today = localDate(time, timeZone);
  if (dates && (today < dates.first || today > dates.last)) {
    return `The timetable covers ${isoDate(dates.first)} to ${isoDate(dates.last)}; use the one for ${isoDate(today)}.`;
  }
  return 'Check for a newer timetable, and that the feed uses its trip ids.';
}

/** What was noticed about a body's trips, added up as they are read. */
export class TripTally {
  readonly #onlyTimes = new Cases();
  readonly #onlyDelays = new Cases();
  readonly #unmatched = new Cases();
  readonly #contradicted = { 'start-time': new Cases(), 'service-day': new Cases() };
  readonly #wrapped = new Cases();
  readonly #strayStops = new Cases();
  readonly #implausible = new Cases();
  readonly #onTheDot = new Cases();
  #matched = 0;
  #running = 0;
  #measured = 0;

  /** @param times -1 takes back a trip that has been counted */
  count(reading: TripReading, times: 1 | -1): void {
    const { trip, unmatchedStops } = reading;
    if (trip.predictedTime !== null) this.#onlyTimes.add(reading, times);
    if (reading.evidence === 'stop-delays') this.#onlyDelays.add(reading, times);
    if (reading.isUnmatched) this.#unmatched.add(reading, times);
    if (reading.contradiction) this.#contradicted[reading.contradiction.kind].add(reading, times);
    if (reading.isWrapped) this.#wrapped.add(reading, times);
    if (unmatchedStops.length > 0) this.#strayStops.add(reading, times * unmatchedStops.length);
    if (reading.implausibleDelay !== null) this.#implausible.add(reading, times);
    if (trip.timetableId !== null) this.#matched += times;
    if (trip.status !== 'running') return;
    this.#running += times;
    if (trip.delay !== null) this.#measured += times;
    if (trip.delay === 0) this.#onTheDot.add(reading, times);
  }

  get counts(): TripCounts {
    return {
      matchable: this.#matched + this.#unmatched.count,
      matched: this.#matched,
      running: this.#running,
      runningWithoutDelay: this.#running - this.#measured,
      unmatchedStopUpdates: this.#strayStops.count,
    };
  }

  findings(time: number, [timetable]: readonly Timetable[]): Finding[] {
    return [
      ...(timetable ? this.#againstTimetable(timetable, time) : this.#withoutTimetable()),
      ...this.#aboutDelays(),
    ];
  }

  #withoutTimetable(): Finding[] {
    return [
      ...this.#onlyTimes.finding(
        'only-times',
        'Trips come with times but no delays, so their delays are unknown. Add the GTFS timetable to get them.',
      ),
      ...this.#onlyDelays.finding(
        'only-delays',
        'Trips come with delays but no times, so how far they have come is uncertain. Add the GTFS timetable to place them.',
      ),
    ];
  }

  #againstTimetable(timetable: Timetable, time: number): Finding[] {
    return [
      ...this.#unmatched.finding(
        'unmatched-trips',
        `Of the scheduled trips, ${share(this.#unmatched.count, this.counts.matchable)} are not in the ` +
          `timetable with stop times, and are read from the feed alone. ${whyUnmatched(timetable, time)}`,
      ),
      ...this.#contradicted['start-time'].finding(
        'other-start-time',
        `The timetable gives these trip ids another start time. ${IDS_IN_DOUBT}`,
        contradictionOf,
      ),
      ...this.#contradicted['service-day'].finding(
        'trip-not-running',
        `The feed names trips that the timetable does not run that day. ${IDS_IN_DOUBT}`,
        contradictionOf,
      ),
      ...this.#wrapped.finding(
        'wrapped-night-trips',
        'Night trips run a day later than the timetable says, as when a spreadsheet has turned 24:10 into 00:10. They ' +
          'are measured on the day that they run. Write times after midnight as 24:00 and later in stop_times.txt.',
      ),
      ...this.#strayStops.finding(
        'unmatched-stop-updates',
        "Stop updates that fit none of their trip's stops are ignored. Send stop_id and stop_sequence as in " +
          'stop_times.txt, in travel order.',
        strayStopOf,
      ),
    ];
  }

  #aboutDelays(): Finding[] {
    const allZero = this.#measured >= MIN_TRIPS_TO_DOUBT_ZEROS && this.#onTheDot.count === this.#measured;
    const zeros = this.#onTheDot.finding(
      'all-delays-zero',
      'Every running trip has a delay of exactly 0. Check that the feed sends predictions, not the timetable itself.',
    );
    return [
      ...this.#implausible.finding(
        'implausible-delays',
        'Trips over 30 minutes early or 6 hours late are left out of the statistics. Check their start dates, and ' +
          'that times are in UTC.',
        (reading) => `${nameOf(reading)}, delay ${reading.implausibleDelay} s`,
      ),
      ...(allZero ? zeros : []),
    ];
  }
}
