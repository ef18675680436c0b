// The table of accuracy, as a file for each day. It has three kinds of row: `told`, for each line that a source has
// told of; `scored`, with the stored counts; and `planned`, with the calls that were due while a feed was watched.
import { setImmediate } from 'node:timers/promises';
import { at, getOrCreate } from '@linepulse/base';
import { HOUR, isoDate, localHour, serviceDayStart } from '@linepulse/model';
import type { Coverage } from '@linepulse/observing';
import {
  DETAILS,
  type Detail,
  forPlannedCalls,
  loadCounts,
  loadCountsVersions,
  loadScoredUntil,
  loadSourceLines,
  loadWatched,
} from '@linepulse/statistics/accuracy';
import type { PlannedTrip } from '@linepulse/timetable';
import { clipped, type History, type StoredDay } from '../history.ts';
import { listedFiles } from './closed-days.ts';
import type { DayFile } from './day-files.ts';
import { type Derivation, derivedFile } from './derived.ts';
import { writeParquet } from './from-json.ts';
import { workshopOf } from './workshop.ts';

const TYPES = {
  kind: 'VARCHAR',
  service_date: 'DATE',
  feed: 'VARCHAR',
  source: 'VARCHAR',
  agency: 'VARCHAR',
  line: 'VARCHAR',
  direction: 'BIGINT',
  station: 'VARCHAR',
  hour: 'SMALLINT',
  counts: 'INTEGER[]',
  planned: 'INTEGER',
};

/** How much of a day is needed. */
interface Extent {
  details: readonly Detail[];
  lines: (string | null)[] | null;
}

const WHOLE: Extent = { details: DETAILS, lines: null };

interface Plan extends Extent {
  date: string;
  watchedBy: Map<string, Coverage>;
  scoredUntil: number;
  derivation: Derivation;
}

/** The calls that coverage is a share of. They come from the timetable, as no feed tells of a trip that it misses. */
function plannedCalls(trips: readonly PlannedTrip[], watched: Coverage, { date, details }: Plan, timeZone: string) {
  const [isByStation, isByHour] = [details.includes('station'), details.includes('hour')];
  const dayStart = serviceDayStart(date, timeZone);
  const rows = new Map<string, { planned: number }>();
  for (const trip of trips) {
    const { direction, pattern } = trip;
    let row: { planned: number } | undefined;
    forPlannedCalls(trip, dayStart, watched, (call, time) => {
      if (isByStation || isByHour || !row) {
        const station = isByStation ? at(pattern.stops, call).station : null;
        const hour = isByHour ? localHour(time, timeZone) : null;
        row = getOrCreate(rows, `${direction} ${hour} ${station}`, () => ({ direction, station, hour, planned: 0 }));
      }
      row.planned++;
    });
  }
  return [...rows.values()];
}

/** A line at a time, as the database and this thread serve live traffic too. */
async function* pagesOf(history: History, plan: Plan): AsyncGenerator<string> {
  const { source, network } = history;
  const { date, details, lines, watchedBy, scoredUntil } = plan;
  const timetable = await history.timetableOn(date);
  const page = (rows: object[], shared: object) =>
    rows.map((row) => `${JSON.stringify(Object.assign(row, shared, { service_date: isoDate(date) }))}\n`).join('');
  const told = await loadSourceLines(source.db, network, date);
  const toldLines = new Set(told.map(({ line }) => line));
  yield page(told, { kind: 'told' });

  for (const line of lines ?? new Set([...toldLines, ...(timetable?.lines.keys() ?? [])])) {
    const agency = timetable?.lines.get(line ?? '')?.agency;
    if (toldLines.has(line))
      yield page(await loadCounts(source.db, network, date, line, details), { kind: 'scored', agency });
    if (!timetable || line === null) continue;
    const dayStart = serviceDayStart(date, timetable.timeZone);
    const trips = timetable
      .tripsOnDay(line, date)
      .filter(({ arrivals }) => dayStart + (arrivals[arrivals.length - 1] ?? 0) <= scoredUntil);
    for (const [feed, watched] of watchedBy)
      yield page(plannedCalls(trips, watched, plan, timetable.timeZone), { kind: 'planned', feed, agency, line });
    await setImmediate();
  }
}

/** A closed day is copied whole, once. Of any other, only what a question needs. */
export async function* accuracyPlans(history: History, days: readonly StoredDay[], needed: Extent) {
  const { source, network } = history;
  const [listed, versions, until] = await Promise.all([
    listedFiles(history),
    loadCountsVersions(source.db, network),
    loadScoredUntil(source.db, network),
  ]);
  for (const { date, timetable } of days) {
    history.signal?.throwIfAborted();
    const endsAt = listed.get(date)?.endsAt ?? Number.POSITIVE_INFINITY;
    // A day ends an hour after its last planned arrival.
    const isClosed = listed.has(date) && endsAt - HOUR <= until;
    const [extent, scoredUntil] = isClosed ? [WHOLE, endsAt] : [needed, until];
    const watchedBy = await loadWatched(source.db, network, date);
    const watches = [...watchedBy].map(([feed, { stretches }]) => [feed, clipped(stretches, 0, endsAt)] as const);
    const version = [
      TYPES,
      versions.get(date),
      timetable?.id,
      scoredUntil,
      watches.filter(([, some]) => some.length > 0).sort(),
    ];
    const derivation = { date, kind: 'accuracy', version, variant: [extent] };
    yield { ...extent, date, watchedBy, scoredUntil, derivation, isClosed };
  }
}

export async function accuracyFiles(history: History, days: readonly StoredDay[], needed: Extent): Promise<DayFile[]> {
  const scratch = workshopOf(history.source).scratchFolder;
  const files: DayFile[] = [];
  for await (const plan of accuracyPlans(history, days, needed)) {
    const path = await derivedFile(history, plan.derivation, (connection, path) =>
      writeParquet(connection, { path, scratch, types: TYPES }, pagesOf(history, plan)),
    );
    files.push({ date: plan.date, path, isClosed: plan.isClosed });
  }
  return files;
}
