import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, range } from '@linepulse/base';
import { gtfsTime, isoDate, MINUTE } from '@linepulse/model';
import { feedBody } from '../testing/feeds.ts';
import { freePort } from '../testing/services/ports.ts';
import { DATES } from './answers/month.ts';
import { copyOfMonth } from './answers/running-city.ts';
import { scratchFolder } from './harness/cache.ts';
import { withCleanUp } from './harness/clean-up.ts';
import { simulatedFeed } from './harness/inputs.ts';
import { serveManyFeeds } from './harness/many-feeds.ts';
import { FEED, installFeed } from './harness/played-feed.ts';
import { type Cpu, cpuOf, cpuSoFar, peakMegabytesOf, totalOf } from './harness/processes.ts';
import type { Benchmark, Defer, Figure } from './harness/report.ts';
import { startRig, until } from './harness/rig.ts';
import { startUp } from './harness/up.ts';

const DAY = { date: '20270310', start: Date.parse('2027-03-10T00:00:00Z') / 1000 };
/** A minute apart, and the last ends a window. */
const SECONDS = range(5).map((minute) => (7 * 60 + 1 + minute) * MINUTE + 5);
const TRIPS_PER_LINE = 20;
const STOP_DEGREES = 0.003;

/** `planned` is the timetable's trips, of which `trips` have updates and `vehicles` have positions. */
type Size = Record<'planned' | 'stops' | 'trips' | 'vehicles' | 'alerts', number>;
type Cost = { cpu: Cpu; megabytes: number };

const lineOf = (trip: number) => Math.floor(trip / TRIPS_PER_LINE);
const placeOf = (line: number, call: number) => ({ lat: 50 + call * STOP_DEGREES, lon: 4 + (line % 1_000) / 200 });
const stopOf = (line: number, call: number) => `s${line % 1_000}-${call}`;
const plannedAt = (trip: number, call: number) => (7 * 60 - (trip % 10) + call) * MINUTE;

/** Straight lines, with a minute between stops. */
function writeTimetable(folder: string, { planned, stops }: Size): void {
  const [trips, lines, calls] = [range(planned), range(lineOf(planned - 1) + 1), range(stops)];
  const write = (name: string, header: string, rows: string[]) =>
    writeFileSync(join(folder, `${name}.txt`), `${header}\n${rows.join('\n')}\n`);
  const stopRow = (line: number, call: number) =>
    [stopOf(line, call), `Stop ${call}`, ...Object.values(placeOf(line, call))].join();
  const callRow = (trip: number, call: number) =>
    `t${trip},${gtfsTime(plannedAt(trip, call))},${stopOf(lineOf(trip), call)},${call}`;
  mkdirSync(folder);
  write('agency', 'agency_name,agency_timezone', ['Grid,UTC']);
  write('calendar_dates', 'service_id,date,exception_type', [`day,${DAY.date},1`]);
  write(
    'routes',
    'route_id,route_type',
    lines.map((line) => `r${line},3`),
  );
  write(
    'stops',
    'stop_id,stop_name,stop_lat,stop_lon',
    lines.slice(0, 1_000).flatMap((line) => calls.map((call) => stopRow(line, call))),
  );
  write(
    'trips',
    'trip_id,route_id,service_id',
    trips.map((trip) => `t${trip},r${lineOf(trip)},day`),
  );
  write(
    'stop_times',
    'trip_id,departure_time,stop_id,stop_sequence',
    trips.map((trip) => calls.map((call) => callRow(trip, call)).join('\n')),
  );
}

function bodyAt(seconds: number, { stops, trips, vehicles, alerts }: Size) {
  const time = DAY.start + seconds;
  const named = (trip: number) => ({ tripId: `t${trip}`, startDate: DAY.date });
  const bytes = feedBody({
    time,
    trips: range(trips).map((trip) => {
      const delay = (trip + seconds) % 47;
      const stopAt = (call: number) => ({
        stop: stopOf(lineOf(trip), call),
        sequence: call,
        delay,
        time: DAY.start + plannedAt(trip, call) + delay,
      });
      return { ...named(trip), stops: range(stops).map(stopAt) };
    }),
    vehicles: range(vehicles).map((trip) => {
      return {
        id: `v${trip}`,
        time,
        ...named(trip),
        ...placeOf(lineOf(trip), (seconds - plannedAt(trip, 0)) / MINUTE),
      };
    }),
    alerts: range(alerts).map((alert) => ({
      entityId: `a${alert}`,
      header: `Works ${alert}, as of ${alert % 5 === 0 ? time : 'today'}`,
      selectors: [{ routeId: `r${alert % 5}` }, { stopId: stopOf(alert % 5, alert % stops) }],
    })),
  });
  return { time, bytes: Buffer.from(bytes) };
}

async function askAll(root: string, paths: string[]): Promise<void> {
  for (const path of paths) {
    const response = await fetch(`${root}/${path}`);
    const body = await response.arrayBuffer();
    if (!response.ok) throw new Error(`${path}: ${Buffer.from(body)}`);
  }
}

const LIVE_PATHS = [
  ...['trips', 'vehicles', 'alerts', 'windows', 'feeds', `departures?stop=${stopOf(0, 15)}`],
  ...['trip-updates', 'vehicle-positions', 'alerts'].map((name) => `gtfs-rt/${name}.pb`),
];

async function costOf(work: () => Promise<unknown>): Promise<Cost> {
  const counted = cpuOf(work);
  return { megabytes: await peakMegabytesOf(() => counted), cpu: await counted };
}

/** Five snapshots from the publisher to the database, and then the live paths. */
async function ofSnapshots(defer: Defer, given: Partial<Size>, isImportCounted = false): Promise<Cost> {
  const size = {
    planned: Math.max(100, given.trips ?? 0, given.vehicles ?? 0),
    stops: 20,
    trips: 0,
    vehicles: 0,
    alerts: 0,
    ...given,
  };
  const [timetable, port] = [join(scratchFolder(defer), 'gtfs'), await freePort()];
  writeTimetable(timetable, size);
  const bodies = SECONDS.map((seconds) => bodyAt(seconds, size));
  const installed = installFeed(defer, await startRig(defer), timetable, bodies, { port });
  const importing = await peakMegabytesOf(() => installed);
  const { cpu, megabytes } = await costOf(async () => {
    await (await installed).play(bodies);
    await (await installed).drained(FEED.network, 'flush');
    await askAll(`http://127.0.0.1:${port}/api/v1/networks/${FEED.network}`, LIVE_PATHS);
  });
  return isImportCounted ? { cpu: cpuSoFar(), megabytes: Math.max(importing, megabytes) } : { cpu, megabytes };
}

/** Three snapshots of each feed of one network, as fast as they go. */
async function ofFeeds(defer: Defer, count: number): Promise<Cost> {
  const bodies = (await simulatedFeed(200)).bodies.slice(13, 16);
  const { config, networks, polledAtMs } = await serveManyFeeds(defer, count, bodies, 4, 'one network');
  const [rig, port] = [await startRig(defer), await freePort()];
  await rig.setClock(at(bodies, 2).time * 1000);
  const { drained } = await rig.install({ ...config, server: { ...config.server, port } });
  return costOf(async () => {
    await until('the polls', () => polledAtMs().every(({ length }) => length > bodies.length));
    await drained(at(networks, 0), 'flush');
    await askAll(`http://127.0.0.1:${port}/api/v1/networks/default`, LIVE_PATHS);
  });
}

async function ofDays(defer: Defer, count: number): Promise<Cost> {
  const { origin } = await startUp(defer, ['--offline', '--data-dir', await copyOfMonth(defer)]);
  const period = `from=${isoDate(at(DATES, 0))}&to=${isoDate(at(DATES, count - 1))}`;
  const paths = ['punctuality', 'headways', 'running-times', 'trips-not-run', 'crowding', 'accuracy', 'report'];
  return costOf(() =>
    askAll(
      `${origin}/api/v1/networks/default`,
      paths.map((path) => `${path}?${period}`),
    ),
  );
}

const INPUTS: [name: string, usual: number, measure: (defer: Defer, count: number) => Promise<Cost>][] = [
  ['trips', 1_700, (defer, trips) => ofSnapshots(defer, { trips })],
  ['stops of a trip', 20, (defer, stops) => ofSnapshots(defer, { stops, trips: 1_000 })],
  ['vehicles', 1_000, (defer, vehicles) => ofSnapshots(defer, { vehicles })],
  ['alerts', 300, (defer, alerts) => ofSnapshots(defer, { alerts, trips: 100 })],
  ['feeds of one network', 20, ofFeeds],
  ['trips of the timetable', 10_000, (defer, planned) => ofSnapshots(defer, { planned, trips: 100 }, true)],
  ['days of history', 3, ofDays],
];

const growth: Benchmark = async (_defer, { only }) => {
  const figures: Figure[] = [];
  for (const [name, usual, measure] of INPUTS.filter(([name]) => new RegExp(only).test(name))) {
    const [small, large] = [
      await withCleanUp((defer) => measure(defer, usual)),
      await withCleanUp((defer) => measure(defer, 10 * usual)),
    ];
    const what = `${(10 * usual).toLocaleString('en')} ${name} beside ${usual.toLocaleString('en')}`;
    const row = { unit: '×', target: { atMost: 12 } };
    figures.push(
      { what: `${what}: CPU`, value: totalOf(large.cpu) / totalOf(small.cpu), cpu: large.cpu, ...row },
      { what: `${what}: peak memory`, value: large.megabytes / small.megabytes, ...row },
      { what: '  the larger: CPU', value: totalOf(large.cpu) / 1000, unit: 's' },
      { what: '  the larger: peak memory', value: large.megabytes, unit: 'MB' },
    );
  }
  return figures;
};

export default growth;
