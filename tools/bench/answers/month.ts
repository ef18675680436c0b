import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, range } from '@linepulse/base';
import { configFor, networkWith } from '@linepulse/config';
import { dayFiles, History, parquetFiles, prepareDays, sqlText, withConnection } from '@linepulse/history';
import { addDays, DAY, isoDate, serviceDayStart } from '@linepulse/model';
import { hashOfLine } from '@linepulse/observing';
import { openRuntime, type Runtime } from '@linepulse/pipeline';
import { startServices } from '@linepulse/services';
import { type City, createCity } from '@linepulse/simulator';
import { storeWatches } from '@linepulse/statistics/visits';
import { createLogger } from '@linepulse/telemetry';
import { accuracyFiles, accuracyPlans } from '../../../libs/history/src/files/accuracy-days.ts';
import { digestOf, endOf } from '../../../libs/history/src/files/basis.ts';
import { keepDayFile } from '../../../libs/history/src/files/closed-days.ts';
import { derivedFile } from '../../../libs/history/src/files/derived.ts';
import { workshopOf } from '../../../libs/history/src/files/workshop.ts';
import type { StoredDay } from '../../../libs/history/src/history.ts';
import { timetableOfZip } from '../../testing/timetables.ts';
import { cachedFolder } from '../harness/cache.ts';
import { FEED, loadDay, NETWORK } from './simulated-days.ts';

// The city's timetable reaches a year back, and must hold for today too.
const YEAR = new Date().getUTCFullYear();
export const DATES = range(30).map((day) => addDays(`${YEAR - 1}0901`, day));
const SIMULATED = at(DATES, 0);

/** A database does not open once one of its migrations has been edited. */
function schemaDigest(): string {
  const folder = new URL('../../../libs/store/migrations/', import.meta.url);
  return digestOf(readdirSync(folder).map((name) => readFileSync(new URL(name, folder), 'utf8')));
}

async function noteWatched({ db }: Runtime, date: string, timeZone: string, lines: string[]): Promise<void> {
  const [start, lineHashes] = [serviceDayStart(date, timeZone), lines.map(hashOfLine)];
  const endMs = (start + DAY) * 1000;
  await storeWatches(db, NETWORK, [{ feed: FEED, date, stretch: [start, start + DAY], lineHashes }], endMs);
  const watch = 'INSERT INTO accuracy_watches VALUES ($1, $2, $3, int8multirange(int8range($4, $5)))';
  await db.query(watch, [NETWORK, date, FEED, start, start + DAY]);
  await db.query('INSERT INTO accuracy_days VALUES ($1, $2, $3, $3, $4)', [
    NETWORK,
    date,
    start + DAY,
    new Date(endMs),
  ]);
}

/** The bytes of the simulated day's file, under another date. */
async function redated(history: History, path: string, date: string): Promise<Buffer> {
  const workshop = workshopOf(history.source);
  const copy = await workshop.scratchPath();
  const rows = `SELECT * REPLACE (DATE '${isoDate(date)}' AS service_date) FROM ${parquetFiles([path])}`;
  const options = 'FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, PARQUET_VERSION v2';
  await withConnection(await workshop.duckDb(), (on) => on.run(`COPY (${rows}) TO ${sqlText(copy)} (${options})`));
  const bytes = readFileSync(copy);
  rmSync(copy);
  return bytes;
}

async function repeatAccuracy(history: History, days: StoredDay[]): Promise<void> {
  const needed = { details: [], lines: null };
  const model = at(await accuracyFiles(history, days.slice(0, 1), needed), 0).path;
  for await (const { date, derivation } of accuracyPlans(history, days.slice(1), needed))
    await derivedFile(history, derivation, async (_, path) => writeFileSync(path, await redated(history, model, date)));
}

async function repeatRollUps({ db }: Runtime, daysLater: number): Promise<void> {
  await db.query(
    `WITH model AS (
       SELECT * FROM window_spans WHERE tier <> 'window' AND start < (SELECT min(start) FROM window_spans) + interval '1 day'
     ), copies AS (
       INSERT INTO window_spans (network, feed, tier, start, seconds, snapshots, stale, written_at)
       SELECT network, feed, tier, start + $1::interval, seconds, snapshots, stale, written_at FROM model RETURNING *
     ) INSERT INTO window_cells SELECT copies.id, dimension, bucket, bucket_count, cells
     FROM copies JOIN model ON (model.tier, model.start + $1::interval) = (copies.tier, copies.start)
     JOIN window_cells ON span_id = model.id`,
    [`${daysLater} days`],
  );
}

async function fill(runtime: Runtime, city: City, zip: Uint8Array): Promise<void> {
  const timetable = await timetableOfZip(zip);
  await runtime.timetables.adopt(NETWORK, timetable);
  for (const date of DATES) await noteWatched(runtime, date, city.timeZone, [...timetable.lines.keys()]);
  await loadDay(runtime.db, city, timetable, SIMULATED);

  const source = { ...runtime, clock: Date.now };
  const history = await History.open(source, { id: NETWORK });
  const month = { fromDate: SIMULATED, toDate: at(DATES, DATES.length - 1) };
  const days = await history.days(month);
  await runtime.db.query('ANALYZE');
  const model = at(await dayFiles(history, days.slice(0, 1)), 0).path;
  for (const [index, day] of [...days.entries()].slice(1)) {
    await keepDayFile(history, day, endOf(await history.serviceDay(day)), await redated(history, model, day.date));
    await repeatRollUps(runtime, index);
  }
  await runtime.db.query('ANALYZE');
  await repeatAccuracy(history, days);
  await prepareDays(history, month);
}

/**
 * A data directory with a month of a city's history, and its `gtfs.zip`. The first day is simulated and stored whole.
 * The others repeat its Parquet files and its hourly and daily windows, which is all that a question about many days
 * reads. They lack its rows of trips and five-minute windows, which would take 7 GB and are only ever streamed.
 */
export const cachedMonth = (lines: number): Promise<string> =>
  cachedFolder(`month-${YEAR}-${lines}-lines-${schemaDigest()}`, async (dataDir) => {
    const city = createCity({ lines });
    const zip = city.timetableZip(YEAR);
    writeFileSync(join(dataDir, 'gtfs.zip'), zip);
    const log = createLogger({ level: 'warn' });
    const services = await startServices({ dataDir, log, env: { ...process.env, REDIS_URL: '', DATABASE_URL: '' } });
    const runtime = await openRuntime({
      ...services,
      config: configFor([networkWith({ id: NETWORK, feeds: [{ kind: 'recording', id: FEED }] })], {}),
      clock: () => (serviceDayStart(SIMULATED, 'utc') - DAY) * 1000,
      log,
      redact: String,
      dataDir,
      redisPrefix: 'month',
    });
    await fill(runtime, city, zip).finally(() => runtime.close().then(services.stop));
    for (const name of ['backups', 'redis', 'sockets']) rmSync(join(dataDir, name), { recursive: true, force: true });
  });
