import { at } from '@linepulse/base';
import { dayTripsSeen, type History, isInPeriod, type Period, tripPages } from '@linepulse/history';
import { floorTo, HOUR, isoTime, localDate, localDay, serviceDayStart } from '@linepulse/model';
import type { ObservedTrip } from '@linepulse/observing';
import { POSITION, readPositions } from '@linepulse/statistics/positions';
import { storedWindowRows } from '@linepulse/statistics/windows';
import type { HistoryOptions } from '../history/options.ts';
import {
  belongsInTides,
  STOP_VISITS_COLUMNS,
  stopVisitRows,
  TRIPS_PERFORMED_COLUMNS,
  tripPerformedRow,
} from './tides.ts';

export type TableName = 'windows' | 'positions' | 'visits' | 'trips';

export interface ExportOptions extends HistoryOptions {
  step?: 'window' | 'hour' | 'day';
  format?: 'csv' | 'parquet';
  output?: string;
  withSource?: boolean;
}

interface Wanted {
  history: History;
  period: Period;
  lines: Set<string> | undefined;
  options: ExportOptions;
}

interface Table {
  columns: string[];
  pages: AsyncIterable<readonly object[]>;
}

/** Windows and positions know no service date, so their days run from midnight to midnight. */
function rangeOf({ history: { network, timeZone }, period }: Wanted) {
  const dayOf = (date: string) => localDay(serviceDayStart(date, timeZone) + 12 * HOUR, timeZone);
  return {
    network,
    from: period.fromTime ?? dayOf(period.fromDate).from,
    to: period.toTime ?? dayOf(period.toDate).to,
  };
}

async function* windowPages(wanted: Wanted) {
  const { history, lines, options } = wanted;
  const rowOf = {
    window: undefined,
    hour: (time: number) => floorTo(time, HOUR),
    day: (time: number) => localDay(time, history.timeZone).from,
  }[options.step ?? 'window'];
  const filter = { ...rangeOf(wanted), ...(lines && { dimension: 'line' as const }) };
  for await (const rows of storedWindowRows(history.source.db, filter, rowOf)) {
    const timetable =
      rows[0] && (await history.timetableOn(localDate(Date.parse(rows[0].start) / 1000, history.timeZone)));
    const names = { network: undefined, line: timetable?.lines, station: timetable?.stops };
    yield rows
      .filter(({ id }) => lines?.has(id) ?? true)
      .map((row) => ({ ...row, name: names[row.dimension]?.get(row.id)?.name }));
  }
}

async function* positionPages(wanted: Wanted) {
  const filter = { ...rangeOf(wanted), lines: wanted.lines && [...wanted.lines] };
  for await (const page of readPositions(wanted.history.source.db, filter)) {
    yield page.map((position) => ({ ...position, time: isoTime(position.time) }));
  }
}

/** Trips come whole, so that the two TIDES tables agree and every trip's stops count from 1. */
async function* performedTrips({ history, period, lines }: Wanted): AsyncGenerator<ObservedTrip[]> {
  const isInTime = ({ visits, firstSeen }: ObservedTrip) =>
    visits.length > 0
      ? visits.some((visit) => isInPeriod(visit, period))
      : firstSeen >= (period.fromTime ?? 0) && firstSeen < (period.toTime ?? Number.POSITIVE_INFINITY);
  for (const line of lines ?? [undefined]) {
    for await (const trips of tripPages(history, period, { line }))
      yield trips.filter((trip) => belongsInTides(trip) && isInTime(trip));
  }
}

async function* tidesPages(wanted: Wanted, rowsOf: typeof tripPerformedRow | typeof stopVisitRows) {
  const { history } = wanted;
  for await (const trips of performedTrips(wanted)) {
    const rows = [];
    for (const trip of trips) {
      const day = await history.serviceDay({ date: trip.serviceDate, timeZone: history.timeZone });
      const dayTrip = at(dayTripsSeen(trip, day, await history.timetable(trip.timetableId)), 0);
      rows.push(rowsOf(trip, dayTrip, day.timetable));
    }
    yield rows.flat();
  }
}

export const TABLES: Record<TableName, (wanted: Wanted) => Table> = {
  windows: (wanted) => ({
    columns: ['start', 'dimension', 'id', 'name', 'count', 'mean', 'p50', 'p90', 'min', 'max'],
    pages: windowPages(wanted),
  }),
  positions: (wanted) => ({
    columns: Object.keys(POSITION),
    pages: positionPages(wanted),
  }),
  visits: (wanted) => ({
    columns: [...STOP_VISITS_COLUMNS, ...(wanted.options.withSource ? ['source'] : [])],
    pages: tidesPages(wanted, stopVisitRows),
  }),
  trips: (wanted) => ({ columns: TRIPS_PERFORMED_COLUMNS, pages: tidesPages(wanted, tripPerformedRow) }),
};
