/** Times punctuality questions on a month of a large simulated city in PostgreSQL. See docs/punctuality.md. */
import { parseArgs } from 'node:util';
import { at, range } from '@linepulse/base';
import {
  DEFAULT_STANDARD,
  dayKindOf,
  History,
  type HistorySource,
  punctualityRows,
  type Selection,
  type Standard,
  summariseSome,
} from '@linepulse/history';
import { addDays, DAY, serviceDayStart } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { addRelease, Database, tableBytes } from '@linepulse/store';
import { nextRelease, summaryOf } from '@linepulse/timetable';
import { startPostgres } from '../testing/services/postgres.ts';
import { timetableOfZip } from '../testing/timetables.ts';
import { loadDay, repeatDay, touchTrips } from './simulated-days.ts';

const NETWORK = { id: 'city' };
/** A Monday, so that the last three days are one of each kind. */
const LAST_DATE = '20260202';
const TARGET_MS = 1_000;

const count = (fallback: number) => ({ type: 'string', default: String(fallback) }) as const;
const { values } = parseArgs({ options: { days: count(30), simulated: count(3), lines: count(300) } });
const dates = range(Number(values.days)).map((day) => addDays(LAST_DATE, -day));
const [simulated, repeated] = [dates.slice(0, Number(values.simulated)), dates.slice(Number(values.simulated))];
const firstDate = at(dates, dates.length - 1);

async function timed<Result>(label: string, work: () => Promise<Result>): Promise<{ result: Result; ms: number }> {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const [ms, { user, system }] = [performance.now() - start, process.cpuUsage(cpu)];
  console.log(
    `${label.padEnd(58)}${ms.toFixed(0).padStart(8)} ms${((user + system) / 1000).toFixed(0).padStart(8)} ms of CPU in Node`,
  );
  return { result, ms };
}

async function measure(db: Database): Promise<void> {
  const city = createCity({ lines: Number(values.lines) });
  const timetable = await timetableOfZip(city.timetableZip(2026));
  const release = nextRelease([], summaryOf(timetable), null, 0);
  if (release) await addRelease(db, NETWORK.id, release);
  const clock = () => (serviceDayStart(LAST_DATE, city.timeZone) + 1.5 * DAY) * 1000;
  const source: HistorySource = { db, clock, timetables: { get: async () => timetable } };
  const ask = async (from: string, selection: Selection, standard: Standard = DEFAULT_STANDARD) => {
    const history = await History.open(source, NETWORK);
    return punctualityRows(history, await history.period({ from, to: LAST_DATE }), selection, standard);
  };
  const byLine: Selection = { by: ['line'], only: {} };

  for (const date of simulated) await timed(`Load ${date}`, () => loadDay(db, NETWORK.id, city, timetable, date));
  await db.query('ANALYZE');
  const fromVisits = await timed('The last day by line, from its visits', () => ask(LAST_DATE, byLine));
  await touchTrips(db, NETWORK.id, LAST_DATE, 8 * Number(values.lines));
  await timed('The same after every vehicle has made a visit', () => ask(LAST_DATE, byLine));
  await timed('Summarise those days', async () => {
    while (await summariseSome(source, NETWORK));
  });
  for (const date of repeated) {
    const model = simulated.find((other) => dayKindOf(other) === dayKindOf(date)) ?? LAST_DATE;
    await repeatDay(source, NETWORK.id, model, date);
  }
  await db.query('ANALYZE');
  const fromSummary = await ask(LAST_DATE, byLine);
  const sorted = (rows: object[]) =>
    rows
      .map((row) => JSON.stringify(row))
      .sort()
      .join();
  if (sorted(fromSummary) !== sorted(fromVisits.result)) throw new Error('The summary and the visits disagree');

  const times = [];
  for (const [earlySeconds, lateSeconds, stops] of [
    [60, 300, 'timepoints'],
    [17, 133, 'timepoints'],
    [0, 421, 'all'],
  ] as const) {
    const label = `${dates.length} days by line, ${earlySeconds} s early to ${lateSeconds} s late, ${stops}`;
    times.push((await timed(label, () => ask(firstDate, byLine, { earlySeconds, lateSeconds, stops }))).ms);
  }
  const line = new Set([...timetable.lines.keys()].slice(0, 1));
  await timed(`${dates.length} days of one line by station and hour`, () =>
    ask(firstDate, { by: ['station', 'hour'], only: { line } }),
  );
  await timed(`${dates.length} days of the network by hour`, () => ask(firstDate, { by: ['hour'], only: {} }));

  const [total] = await ask(firstDate, { by: [], only: {} }, { ...DEFAULT_STANDARD, stops: 'all' });
  console.log(`${total?.observed} visits judged, on ${total?.tripsObserved} trips of ${timetable.lines.size} lines`);
  for (const table of ['observed_trips', 'punctuality_scorecards', 'punctuality_totals']) {
    const { length } = table === 'observed_trips' ? simulated : dates;
    console.log(`${table}: ${((await tableBytes(db, table)) / length / 1e6).toFixed(1)} MB a day`);
  }
  if (Math.max(...times) >= TARGET_MS) process.exitCode = 1;
}

const postgres = await startPostgres();
const db = new Database(await postgres.createDatabase());
try {
  await measure(db);
} finally {
  await db.close();
  await postgres.stop();
}
