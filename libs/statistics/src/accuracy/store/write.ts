import { createHash, randomUUID } from 'node:crypto';
import { at, compareText, getOrCreate, range } from '@linepulse/base';
import { localDate, numberAt } from '@linepulse/model';
import { Coverage } from '@linepulse/observing';
import { type Database, type Query, storableText, type Transactions } from '@linepulse/store';
import { noCounts, SLOT_COUNT } from '../core/benchmark.ts';
import { isCounted, scoredCount, type TripScore } from '../core/score.ts';
import type { Progress } from '../core/sweep.ts';

export interface AccuracyBatch {
  scores: TripScore[];
  progress: Progress | null;
}

const TRIPS_PER_TRANSACTION = 500;
/** Two such names stay below the most that PostgreSQL puts in an index entry. */
const MAX_NAME_LENGTH = 300;

const storedName = (name: string | null): string => storableText(name?.slice(0, MAX_NAME_LENGTH) ?? '');

const digestOf = ({ feed, source, serviceDate, key }: TripScore): string =>
  createHash('sha256').update(`${feed} ${source} ${serviceDate} ${key}`).digest('hex').slice(0, 32);

const SUMS = range(SLOT_COUNT).map((slot) => `stored.counts[${slot + 1}] + excluded.counts[${slot + 1}]`);

/** What one run added to the counts of a trip. */
type Part = Pick<TripScore, 'line' | 'direction' | 'marks' | 'heard'>;
/** Marks to add to the counts, or to take from them. */
type Correction = TripScore & { sign: 1 | -1 };

interface Counted {
  ids: Set<number>;
  /** Of the runs that began, ended or had an outage during the trip. */
  parts: Part[];
}

/** Whether a run has heard all that another did, and more of the feed or of what came true. */
function outdoes(run: Part, other: Part): boolean {
  const holds = (a: Part, b: Part) => b.heard.every((stretch) => new Coverage(a.heard).holds(...stretch));
  return holds(run, other) && (!holds(other, run) || scoredCount(run.marks) > scoredCount(other.marks));
}

/** Takes back what was counted by the runs that this one outdoes, and adds the marks that are then missing. */
function recount(counted: Counted, score: TripScore): Correction[] {
  const outdone = counted.parts.filter((part) => outdoes(score, part));
  for (const part of outdone) for (const [id] of part.marks) counted.ids.delete(id);
  counted.parts = counted.parts.filter((part) => !outdone.includes(part));

  const marks = score.marks.filter(([id]) => !isCounted(id, counted.ids));
  for (const [id] of marks) counted.ids.add(id);
  const { line, direction } = score;
  if (!score.isWhole && marks.length > 0) counted.parts.push({ line, direction, marks, heard: score.heard });
  const corrections = outdone.map((part): Correction => ({ ...score, ...part, sign: -1 }));
  return marks.length > 0 ? [...corrections, { ...score, marks, sign: 1 }] : corrections;
}

/** How the scores change the counts. It notes them as counted. */
async function takeCorrections(query: Query, network: string, scores: TripScore[]): Promise<Correction[]> {
  const digests = scores.map(digestOf);
  const stored = await query<{ trip: string; ids: number[]; parts: string | null }>(
    `SELECT replace(trip::text, '-', '') AS trip, to_json(counted) AS ids, parts FROM accuracy_trips
     WHERE network = $1 AND service_date = ANY ($2::date[]) AND trip = ANY ($3::uuid[])`,
    [network, [...new Set(scores.map(({ serviceDate }) => serviceDate))], digests],
  );
  const countedOf = new Map<string, Counted>(
    stored.map(({ trip, ids, parts }) => [trip, { ids: new Set(ids), parts: JSON.parse(parts ?? '[]') }]),
  );
  const changed = new Map<string, object>();
  const corrections = scores.flatMap((score, index) => {
    const trip = at(digests, index);
    const counted = getOrCreate(countedOf, trip, () => ({ ids: new Set<number>(), parts: [] }));
    const own = recount(counted, score);
    if (own.length === 0) return [];
    const parts = counted.parts.length > 0 ? JSON.stringify(counted.parts) : null;
    changed.set(trip, { date: score.serviceDate, trip, counted: [...counted.ids].sort((a, b) => a - b), parts });
    return own;
  });
  await query(
    `INSERT INTO accuracy_trips
     SELECT $1, * FROM json_to_recordset($2) AS given (date date, trip uuid, counted integer[], parts text)
     ON CONFLICT (network, service_date, trip) DO UPDATE SET counted = excluded.counted, parts = excluded.parts`,
    [network, JSON.stringify([...changed.values()])],
  );
  return corrections;
}

async function addCounts(query: Query, network: string, scores: Correction[]): Promise<void> {
  const rows = new Map<string, { counts: number[] }>();
  for (const { serviceDate: date, feed, source, marks, sign, ...trip } of scores) {
    const [line, direction] = [storedName(trip.line), trip.direction ?? -1];
    for (const [, stationId, hour, , slots] of marks) {
      const station = storedName(stationId);
      const { counts } = getOrCreate(rows, [date, feed, source, line, direction, station, hour].join('\0'), () => {
        return { date, feed, source, line, direction, station, hour, counts: noCounts() };
      });
      for (let place = 0; place < slots.length; place++) {
        const slot = numberAt(slots, place, 1);
        counts[slot] = (counts[slot] ?? 0) + sign;
      }
    }
  }
  await query(
    `INSERT INTO accuracy_counts AS stored SELECT $1, * FROM json_to_recordset($2) AS given (
       date date, feed text, source text, line text, direction bigint, station text, hour smallint, counts integer[]
     ) ON CONFLICT (network, service_date, line, feed, source, direction, station, hour)
     DO UPDATE SET counts = ARRAY[${SUMS}]`,
    [network, JSON.stringify([...rows.values()])],
  );
  const lessened = new Set(scores.filter(({ sign }) => sign < 0).map(({ serviceDate }) => serviceDate));
  if (lessened.size === 0) return;
  const sql = 'DELETE FROM accuracy_counts WHERE network = $1 AND service_date = ANY ($2::date[]) AND 0 = ALL (counts)';
  await query(sql, [network, [...lessened]]);
}

type Day = { date: string; until?: number; ended?: number | null; version?: string };

const noteDays = (query: Query, network: string, days: Day[], nowMs: number) =>
  query(
    `INSERT INTO accuracy_days AS stored SELECT $1, date, max(until), max(ended), $3::timestamptz, max(version)
     FROM json_to_recordset($2) AS given (date date, until float8, ended float8, version text) GROUP BY date
     ON CONFLICT (network, date) DO UPDATE SET written_at = excluded.written_at,
       counts_version = coalesce(excluded.counts_version, stored.counts_version),
       scored_until = greatest(stored.scored_until, excluded.scored_until),
       ended_at = greatest(stored.ended_at, excluded.ended_at)`,
    [network, JSON.stringify(days), new Date(nowMs)],
  );

async function addProgress(query: Query, network: string, progress: Progress[], nowMs: number): Promise<void> {
  const stretches = progress.flatMap(({ watched }) =>
    watched.map(({ feed, stretch: [since, until] }) => ({ feed, date: localDate(until, 'utc'), since, until })),
  );
  await query(
    `INSERT INTO accuracy_watches AS stored
     SELECT $1, date, feed, range_agg(int8range(ceil(since)::bigint, floor(until)::bigint + 1))
     FROM json_to_recordset($2) AS given (feed text, date date, since float8, until float8) GROUP BY date, feed
     ON CONFLICT (network, date, feed) DO UPDATE SET watched = stored.watched + excluded.watched`,
    [network, JSON.stringify(stretches)],
  );
  const days = progress.map(({ until, isEnd }) => ({
    date: localDate(until, 'utc'),
    until,
    ended: isEnd ? until : null,
  }));
  await noteDays(query, network, [...days, ...stretches.map(({ date }) => ({ date }))], nowMs);
}

/** Adds to the stored counts. A call is in them once, from the first run that heard all of its trip or else the most. */
export async function storeAccuracy(db: Transactions, network: string, batches: AccuracyBatch[], nowMs: number) {
  const inTurn = (work: (query: Query) => Promise<void>) =>
    db.transaction(async (query) => {
      await query("SELECT pg_advisory_xact_lock(hashtext('linepulse accuracy'), hashtext($1))", [network]);
      await work(query);
    });
  // A line's trips share their rows, and so go together.
  const scores = batches.flatMap((batch) => batch.scores).sort((a, b) => compareText(a.line ?? '', b.line ?? ''));
  for (let start = 0; start < scores.length; start += TRIPS_PER_TRANSACTION) {
    const some = scores.slice(start, start + TRIPS_PER_TRANSACTION);
    await inTurn(async (query) => {
      await addCounts(query, network, await takeCorrections(query, network, some));
      const version = randomUUID();
      const days = [...new Set(some.map(({ serviceDate }) => serviceDate))].map((date) => ({ date, version }));
      await noteDays(query, network, days, nowMs);
    });
  }
  const progress = batches.flatMap((batch) => batch.progress ?? []);
  if (progress.length > 0) await inTurn((query) => addProgress(query, network, progress, nowMs));
}

/** Deletes the oldest day that was last written before a time, and says whether there was one. */
export async function deleteAccuracyDay(db: Database, writtenBeforeMs: number, networks: string[]): Promise<boolean> {
  const days = await db.query(
    `WITH day AS (
       DELETE FROM accuracy_days WHERE (network, date) = (
         SELECT network, date FROM accuracy_days WHERE written_at < $1 AND network = ANY ($2) ORDER BY written_at, date LIMIT 1
       ) RETURNING network, date
     ), counts AS (DELETE FROM accuracy_counts WHERE (network, service_date) IN (SELECT * FROM day)),
     trips AS (DELETE FROM accuracy_trips WHERE (network, service_date) IN (SELECT * FROM day)),
     watches AS (DELETE FROM accuracy_watches WHERE (network, date) IN (SELECT * FROM day))
     SELECT 1 FROM day`,
    [new Date(writtenBeforeMs), networks],
  );
  return days.length > 0;
}
