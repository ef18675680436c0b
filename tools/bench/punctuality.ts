/** Times questions through the API on a large simulated city, each beside a bare DuckDB query. See docs/performance.md. */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { parseArgs } from 'node:util';
import { startApi } from '@linepulse/api';
import { at, range } from '@linepulse/base';
import { configFor, networkWith } from '@linepulse/config';
import { dayFiles, History, keepFilesReady, openDuckDb, parquetFiles, withConnection } from '@linepulse/history';
import { addDays, HOUR, isoDate, MINUTE, serviceDayStart } from '@linepulse/model';
import { openRuntime, type Runtime } from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import { createLogger } from '@linepulse/telemetry';
import { startPostgres } from '../testing/services/postgres.ts';
import { startRedis } from '../testing/services/redis.ts';
import { timetableOfZip } from '../testing/timetables.ts';
import { loadDay, repeatDay, touchTrips } from './simulated-days.ts';

const NETWORK = networkWith({ id: 'city', feeds: [{ kind: 'recording', id: 'trips' }] });
const LAST_DATE = '20260202';
const TARGET_RATIO = 2;

const count = (fallback: number) => ({ type: 'string', default: String(fallback) }) as const;
const { values } = parseArgs({ options: { days: count(30), simulated: count(30), lines: count(300) } });
const dates = range(Number(values.days)).map((day) => addDays(LAST_DATE, -day));
const city = createCity({ lines: Number(values.lines) });
const dayStart = serviceDayStart(LAST_DATE, city.timeZone);
let now = dayStart + 23 * HOUR;

// What someone would write for the same figures, who knew the columns but had no need of the product's checks.
const counts = (column: string, what: string, names: string[]) =>
  names.map((name) => `count(${what}) FILTER (${column} = '${name}')`).join();
const punctuality = (by: string, where = 'is_timepoint', [early, late] = [60, 300]) => `
  SELECT ${by}, avg(delay), count(*) FILTER (delay < -${early} AND NOT is_last), count(*) FILTER (delay > ${late}),
    ${counts('outcome', '*', ['observed', 'cancelled', 'skipped', 'missed', 'unwatched', 'upcoming'])},
    ${counts('trip_verdict', 'nullif(first_of_trip & 16, 0)', ['observed', 'listed', 'cancelled', 'never-seen'])}
  FROM visits WHERE ${where} GROUP BY ALL`;
const headways = (by: string) => `
  SELECT ${by}, count(*), avg(headway), sum(headway::DOUBLE * headway), sum(planned_headways), sum(planned_headway_sum),
    sum(planned_headway_squares), ${counts('spacing', '*', ['bunched', 'gapped'])}
  FROM visits WHERE headway IS NOT NULL GROUP BY ALL`;
const runningTimes = (run: string, by = '', where = 'true') => `
  SELECT line, direction, station, ${run}_to, ${by} count(*), avg(${run}_seconds), avg(${run}_planned), avg(${run}_lost),
    avg(${run}_metres), bool_or(${run}_interpolated), quantile_disc(${run}_seconds, [0.5, 0.85, 0.9])
  FROM visits WHERE ${run}_seconds IS NOT NULL AND ${where} GROUP BY ALL`;

const questionsOn = (line: string): [path: string, sql: string][] => [
  ['punctuality?by=line', punctuality('line')],
  ['punctuality?by=line&early=17&late=133&stops=all', punctuality('line', 'outcome IS NOT NULL', [17, 133])],
  ['punctuality?by=hour', punctuality('hour')],
  ['punctuality?by=station', punctuality('station')],
  ['punctuality?by=line,day', punctuality('line, service_date')],
  ['punctuality?by=month', punctuality("date_trunc('month', service_date)")],
  ['punctuality?by=line&hour=7-9', punctuality('line', 'is_timepoint AND hour BETWEEN 7 AND 9')],
  [`punctuality?by=station,hour&line=${line}`, punctuality('station, hour', `is_timepoint AND line = '${line}'`)],
  ['headways?by=line', headways('line')],
  ['headways?by=hour', headways('leaving_hour')],
  ['running-times?between=stops', runningTimes('run')],
  ['running-times?between=ends&by=hour', runningTimes('trip_run', 'leaving_hour,')],
  [`running-times?by=hour&line=${line}`, runningTimes('run', 'leaving_hour,', `line = '${line}'`)],
];

/** CPU time counts every thread of this process, DuckDB's too, but not the database server's. */
async function timed(work: () => Promise<unknown>) {
  const [start, cpu, stalls] = [performance.now(), process.cpuUsage(), monitorEventLoopDelay()];
  stalls.enable();
  await work();
  stalls.disable();
  const { user, system } = process.cpuUsage(cpu);
  return {
    ms: Math.round(performance.now() - start),
    cpuMs: Math.round((user + system) / 1000),
    stallMs: Math.round(stalls.max / 1e6),
  };
}

async function measure(runtime: Runtime, url: string): Promise<void> {
  const timetable = await timetableOfZip(city.timetableZip(2026));
  await runtime.timetables.adopt(NETWORK.id, timetable);
  const step = async (label: string, work: () => Promise<unknown>) => console.log(label, await timed(work));
  const simulated = dates.slice(0, Number(values.simulated));
  for (const date of simulated)
    await step(`Load ${date}`, () => loadDay(runtime.db, NETWORK.id, city, timetable, date));
  await runtime.db.query('ANALYZE');
  const upkeep = async () => {
    while (await keepFilesReady(runtime, NETWORK));
  };
  await step('Upkeep makes the files, with the last day open', upkeep);
  await touchTrips(runtime.db, NETWORK.id, LAST_DATE, 8 * Number(values.lines));
  now += 2 * MINUTE;
  await step('Upkeep again, after every vehicle has made a visit', upkeep);

  const repeat = (date: string) => repeatDay(runtime, NETWORK, at(simulated, simulated.length - 1), date);
  for (const date of dates.slice(simulated.length)) await repeat(date);

  const bare = await openDuckDb(join(runtime.dataDir, 'bare'));
  const table: Record<string, object> = {};
  async function compare(label: string, from: string, [path, sql]: [string, string]) {
    const api = await timed(async () => {
      const response = await fetch(
        `${url}/api/v1/networks/city/${path}&from=${isoDate(from)}&to=${isoDate(LAST_DATE)}`,
      );
      const text = await response.text();
      if (!response.ok) throw new Error(text);
    });
    const history = await History.open(runtime, NETWORK);
    const paths = await dayFiles(history, await history.days({ fromDate: from, toDate: LAST_DATE }));
    const query = `WITH visits AS (FROM ${parquetFiles(paths)}) ${sql}`;
    const alone = await timed(() => withConnection(bare, async (on) => (await on.runAndReadAll(query)).getRows()));
    const ratio = Number((api.cpuMs / alone.cpuMs).toFixed(2));
    table[`${label} ${path}`] = { ...api, bareMs: alone.ms, bareCpuMs: alone.cpuMs, ratio };
    if (ratio > TARGET_RATIO) process.exitCode = 1;
    return paths;
  }
  const questions = questionsOn(at([...timetable.lines.keys()], 0));
  const [path = ''] = await compare('first call, today:', LAST_DATE, at(questions, 0));
  await compare('today:', LAST_DATE, at(questions, 0));
  for (const question of questions) await compare(`${dates.length} days:`, at(dates, dates.length - 1), question);
  for (const day of range(365).slice(dates.length)) await repeat(addDays(LAST_DATE, -day));
  await compare('a year, of repeated days:', addDays(LAST_DATE, -364), at(questions, 5));
  console.table(table);
  console.log(
    `A day's file: ${(statSync(path).size / 1e6).toFixed(1)} MB. Peak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`,
  );
}

const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
const config = configFor([NETWORK], {});
const runtime = await openRuntime({
  config: { ...config, server: { ...config.server, port: 0 } },
  clock: () => now * 1000,
  log: createLogger({ level: 'warn' }),
  redact: (text) => text,
  dataDir: mkdtempSync(join(tmpdir(), 'linepulse-bench-')),
  redisUrl: redis.url,
  redisPrefix: 'bench',
  databaseUrl: await postgres.createDatabase(),
});
const api = await startApi(runtime, { printsLink: false });
try {
  await measure(runtime, api.url);
} finally {
  await api.stop();
  await runtime.close();
  await Promise.all([postgres.stop(), redis.stop()]);
  rmSync(runtime.dataDir, { recursive: true });
}
