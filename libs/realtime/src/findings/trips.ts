import { type Finding, isoDate, localDate } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import type { TripReading } from '../trips/read-trip.ts';
import { findingOf, share } from './finding.ts';

/** Fewer trips than this can all be on time to the second by chance. */
const MIN_TRIPS_TO_DOUBT_ZEROS = 20;

function nameOf({ trip }: TripReading): string {
  return trip.tripId === null ? `route ${trip.line} at ${trip.startTime}` : `trip ${trip.tripId}`;
}

function withoutTimetable(trips: TripReading[]): Finding[] {
  return [
    ...findingOf(
      'only-times',
      trips.filter(({ trip }) => trip.predictedTime !== null),
      'Trips come with times but no delays, so their delays are unknown. Add the GTFS timetable to get them.',
      nameOf,
    ),
    ...findingOf(
      'only-delays',
      trips.filter(({ evidence }) => evidence === 'stop-delays'),
      'Trips come with delays but no times, so how far they have come is uncertain. Add the GTFS timetable to place them.',
      nameOf,
    ),
  ];
}

function whyUnmatched({ dates, stopTimeCount, timeZone }: Timetable, time: number): string {
  if (stopTimeCount === 0) return 'The timetable has no stop times; use a complete one.';
  const today = localDate(time, timeZone);
  if (dates && (today < dates.first || today > dates.last)) {
    return `The timetable covers ${isoDate(dates.first)} to ${isoDate(dates.last)}; use the one for ${isoDate(today)}.`;
  }
  return 'Check for a newer timetable, and that the feed uses its trip ids.';
}

function againstTimetable(trips: TripReading[], timetable: Timetable, time: number): Finding[] {
  const unmatched = trips.filter(({ isUnmatched }) => isUnmatched);
  const matched = trips.filter(({ trip }) => trip.timetableId !== null);
  const strayStops = matched.flatMap((reading) => reading.unmatchedStops.map((stop) => ({ reading, stop })));
  return [
    ...findingOf(
      'unmatched-trips',
      unmatched,
      `Of the scheduled trips, ${share(unmatched.length, unmatched.length + matched.length)} are not in the ` +
        `timetable with stop times, and are read from the feed alone. ${whyUnmatched(timetable, time)}`,
      nameOf,
    ),
    ...findingOf(
      'unmatched-stop-updates',
      strayStops,
      "Stop updates that fit none of their trip's stops are ignored. Send stop_id and stop_sequence as in " +
        'stop_times.txt, in travel order.',
      ({ reading, stop }) =>
        `${nameOf(reading)}, stop ${stop.stopId ?? 'not given'}, sequence ${stop.sequence ?? 'not given'}`,
    ),
  ];
}

function aboutDelays(trips: TripReading[]): Finding[] {
  const measured = trips.filter(({ trip }) => trip.status === 'running' && trip.delay !== null);
  const allZero = measured.length >= MIN_TRIPS_TO_DOUBT_ZEROS && measured.every(({ trip }) => trip.delay === 0);
  return [
    ...findingOf(
      'implausible-delays',
      trips.filter(({ implausibleDelay }) => implausibleDelay !== null),
      'Trips over 30 minutes early or 6 hours late are left out of the statistics. Check their start dates, and ' +
        'that times are in UTC.',
      (reading) => `${nameOf(reading)}, delay ${reading.implausibleDelay} s`,
    ),
    ...findingOf(
      'all-delays-zero',
      allZero ? measured : [],
      'Every running trip has a delay of exactly 0. Check that the feed sends predictions, not the timetable itself.',
      nameOf,
    ),
  ];
}

export function tripFindings(trips: TripReading[], time: number, [timetable]: readonly Timetable[]): Finding[] {
  return [...(timetable ? againstTimetable(trips, timetable, time) : withoutTimetable(trips)), ...aboutDelays(trips)];
}
