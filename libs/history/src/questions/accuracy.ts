import { setImmediate } from 'node:timers/promises';
import { at, getOrCreate, groupBy } from '@linepulse/base';
import { isoDate, localHour, type PredictionSource, serviceDayStart } from '@linepulse/model';
import {
  COVERED_SLOT,
  forPlannedCalls,
  loadCounts,
  loadScoredUntil,
  loadSourceLines,
  loadWatched,
  noCounts,
  type SourceLine,
  scoresOf,
} from '@linepulse/statistics/accuracy';
import type { Timetable } from '@linepulse/timetable';
import { DateTime } from 'luxon';
import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { Question } from './question.ts';
import { dayKindOf, type Facets, ratio, rounded, type Selection } from './selection.ts';

export interface SourceFilter {
  feed?: ReadonlySet<string> | undefined;
  source?: PredictionSource | undefined;
}

type Source = Omit<SourceLine, 'line'>;
type Place = Pick<Facets, 'line' | 'direction' | 'station' | 'hour'>;

interface Sums extends Source {
  facets: Partial<Facets>;
  counts: number[];
  planned: number;
}

/** Null for what the selection leaves out. */
type SumsAt = (source: Source, place: Place) => Sums | null;

const DETAILS = ['direction', 'station', 'hour'] as const;

function sumsOfDay(
  all: Map<string, Sums>,
  { history, selection }: Question,
  date: string,
  timetable: Timetable | null,
): SumsAt {
  const { by, only } = selection;
  const day = isoDate(date);
  const week = DateTime.fromISO(day, { zone: 'utc' }).startOf('week').toISODate();
  const calendar = { day, dayKind: dayKindOf(date, history.holidays), week, month: day.slice(0, 7) };
  return ({ feed, source }, { line, direction, station, hour }) => {
    const agency = timetable?.lines.get(line ?? '')?.agency ?? null;
    const facets: Facets = { agency, line, direction, station, hour, ...calendar };
    const isWanted = <Name extends keyof typeof only>(name: Name) => only[name]?.has(facets[name]) ?? true;
    if (!(['agency', 'line', ...DETAILS] as const).every(isWanted)) return null;
    return getOrCreate(all, JSON.stringify([feed, source, ...by.map((name) => facets[name])]), () => {
      const chosen = Object.fromEntries(by.map((name) => [name, facets[name]]));
      return { feed, source, facets: chosen, counts: noCounts(), planned: 0 };
    });
  };
}

/** A source answers for the lines that it has told of, and for those that no source of its kind has. */
function answeringFor(told: SourceLine[]): (line: string) => Source[] {
  const sources = [...new Map(told.map((each) => [`${each.feed} ${each.source}`, each])).values()];
  const byLine = groupBy(told, ({ line }) => line);
  return (line) =>
    sources.filter(({ feed, source }) => {
      const carriers = byLine.get(line)?.filter((other) => other.source === source) ?? [];
      return carriers.length === 0 || carriers.some((other) => other.feed === feed);
    });
}

interface PlannedDay {
  date: string;
  timetable: Timetable;
  sumsAt: SumsAt;
  sourcesOf(line: string): Source[];
  scoredUntil: number;
}

/** Counts the calls that coverage is a share of. They come from the timetable, as no feed tells of a trip that it misses. */
async function addPlanned({ history, selection }: Question, day: PlannedDay, details: readonly string[]) {
  const { date, timetable, sumsAt, sourcesOf, scoredUntil } = day;
  const { timeZone } = timetable;
  const dayStart = serviceDayStart(date, timeZone);
  const watchedBy = await loadWatched(history.source.db, history.network, date);
  const [isByStation, isByHour] = [details.includes('station'), details.includes('hour')];
  for (const line of timetable.lines.keys()) {
    if (selection.only.line?.has(line) === false) continue;
    const trips = timetable
      .tripsOnDay(line, date)
      .filter(({ arrivals }) => dayStart + (arrivals[arrivals.length - 1] ?? 0) <= scoredUntil);
    for (const source of sourcesOf(line)) {
      const watched = watchedBy.get(source.feed);
      if (!watched) continue;
      const known = new Map<string, Sums | null>();
      for (const trip of trips) {
        const { direction, pattern } = trip;
        const sumsOf = (station: string | null, hour: number | null) =>
          getOrCreate(known, `${direction} ${hour} ${station}`, () =>
            sumsAt(source, { line, direction, station, hour }),
          );
        let ofTrip: Sums | null | undefined;
        forPlannedCalls(trip, dayStart, watched, (call, time) => {
          if (isByStation || isByHour || ofTrip === undefined)
            ofTrip = sumsOf(
              isByStation ? at(pattern.stops, call).station : null,
              isByHour ? localHour(time, timeZone) : null,
            );
          if (ofTrip) ofTrip.planned++;
        });
      }
    }
    // Live traffic is served by the same thread.
    await setImmediate();
    history.signal?.throwIfAborted();
  }
}

export type AccuracyRow = Awaited<ReturnType<typeof accuracyRows>>[number];

/** Five rows for each source of predictions and each group: one for each bucket, and the overall one. */
export async function accuracyRows(history: History, period: Period, asked: Selection, filter: SourceFilter = {}) {
  const question = await Question.of(history, period, asked);
  const { days, labels, selection } = question;
  const { db } = history.source;
  const details = DETAILS.filter((name) => selection.by.includes(name) || selection.only[name]);
  const lines = selection.only.line ? [...selection.only.line] : null;
  const isWanted = ({ feed, source }: Source) =>
    (filter.feed?.has(feed) ?? true) && source === (filter.source ?? source);
  const told: SourceLine[][] = [];
  for (const { date } of days) told.push(await loadSourceLines(db, history.network, date));
  const answering = answeringFor(told.flat());
  const sourcesOf = (line: string) => answering(line).filter(isWanted);
  const scoredUntil = await loadScoredUntil(db, history.network);

  const all = new Map<string, Sums>();
  for (const { date } of told.flat().some(isWanted) ? days : []) {
    history.signal?.throwIfAborted();
    const timetable = await history.timetableOn(date);
    const sumsAt = sumsOfDay(all, question, date, timetable);
    for (const stored of await loadCounts(db, history.network, date, { details, lines })) {
      const counts = (isWanted(stored) && sumsAt(stored, stored)?.counts) || [];
      for (const [slot, count] of counts.entries()) counts[slot] = count + at(stored.counts, slot);
    }
    if (timetable) await addPlanned(question, { date, timetable, sumsAt, sourcesOf, scoredUntil }, details);
  }
  return [...all.values()].flatMap(({ feed, source, facets, counts, planned }) => {
    // A trip that ran early may be scored a moment before its calls count as planned.
    const covered = Math.min(at(counts, COVERED_SLOT), planned);
    const beside = { coverage: ratio(covered, planned, 4), covered, planned };
    const named = { feed, source, ...labels.row(facets, selection) };
    return scoresOf(counts).map((score) => ({
      ...named,
      ...score,
      share: score.share === null ? null : rounded(score.share, 4),
      ...beside,
    }));
  });
}
