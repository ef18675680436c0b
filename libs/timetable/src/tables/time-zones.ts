import { at } from '@linepulse/base';
import { addDays, serviceDayStart } from '@linepulse/model';
import type { TripColumns } from '../content.ts';
import type { Findings } from '../findings.ts';
import type { Line, Timetable } from '../timetable.ts';
import type { AgencyTable } from './agencies.ts';

/** Clocks that ever differ do so within a year. */
const DAYS_COMPARED = 366;

/**
 * GTFS allows one time zone. Where agencies name several, that of the most trips stands. A trip of an agency whose
 * clocks differ from it is foreign: its times could be meant in either zone, and a guess would show as an hour's delay.
 */
export function settleTimeZone(
  { zones, zoneOfAgency }: AgencyTable,
  { lines, trips, dates }: { lines: Line[]; trips: TripColumns; dates: Timetable['dates'] },
  findings: Findings,
): { timeZone: string; isForeign(trip: number): boolean } {
  const zoneOfLine = lines.map(({ agency }) => zoneOfAgency.get(agency) ?? at(zones, 0));
  const tripCounts = new Map(zones.map((zone) => [zone, 0]));
  for (const line of trips.lines) tripCounts.set(at(zoneOfLine, line), (tripCounts.get(at(zoneOfLine, line)) ?? 0) + 1);
  const [timeZone] = at(
    [...tripCounts].sort((a, b) => b[1] - a[1]),
    0,
  );

  const foreign = new Set(zones.filter((zone) => zone !== timeZone && !keepSameTime(zone, timeZone, dates)));
  for (const zone of foreign) {
    const message =
      `agency.txt: GTFS allows one time zone, but there are several. Times are read in ${timeZone}, and trips of ` +
      'agencies in other zones have no planned times. Give each zone a timetable and a network of its own.';
    findings.add('several-time-zones', message, zone);
  }
  return { timeZone, isForeign: (trip) => foreign.size > 0 && foreign.has(at(zoneOfLine, at(trips.lines, trip))) };
}

function keepSameTime(one: string, other: string, dates: Timetable['dates']): boolean {
  if (!dates) return false;
  // From the end, as a calendar may begin decades ago, under other laws.
  for (let back = 0; back < DAYS_COMPARED; back++) {
    const date = addDays(dates.last, -back);
    if (serviceDayStart(date, one) !== serviceDayStart(date, other)) return false;
    if (date <= dates.first) break;
  }
  return true;
}
