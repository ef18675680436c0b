import { at } from '@linepulse/base';
import { addDays, isoDate, isoTime, MINUTE, toSeconds } from '@linepulse/model';
import { DATES } from './month.ts';

const [FIRST, LAST] = [isoDate(at(DATES, 0)), isoDate(at(DATES, DATES.length - 1))];
const MONTH = `from=${FIRST}&to=${LAST}`;
/** For the paths whose `to` is not included. */
const SPAN = `from=${FIRST}&to=${isoDate(addDays(at(DATES, DATES.length - 1), 1))}`;

/** Things of the running city. */
export type Sample = Record<'line' | 'stop' | 'station' | 'key' | 'id' | 'near' | 'z' | 'x' | 'y', string>;

const inMonth = (...queries: string[]) => ['', ...queries.map((query) => `${query}&${MONTH}`)];

/** By `operationId`. A path that is not here is asked as it stands. */
export function queriesOf({ line, stop, station, near }: Sample): Record<string, string[]> {
  const now = toSeconds(Date.now());
  const splits = ['by=line', 'by=hour', 'by=station', 'by=line,day', `by=station,hour&line=${line}`];
  return {
    listDepartures: [`stop=${stop}`, `stop=${stop}&within=24h`],
    search: ['q=al'],
    getLineBounds: [`line=${line}`],
    listStops: ['', `near=${near}`],
    listFeedQuality: ['', SPAN],
    listVisits: inMonth('format=json', 'format=csv', `line=${line}`, `station=${station}`),
    listPunctuality: inMonth(...splits, 'by=month', 'compare=previous', 'hour=7-9', 'early=17&late=133&stops=all'),
    listTripsNotRun: inMonth('format=json'),
    getReportPage: inMonth('stops=timepoints'),
    listHeadways: inMonth(...splits),
    listRunningTimes: inMonth('between=stops', 'between=ends&by=hour', `by=hour&line=${line}`),
    listCrowding: inMonth(...splits),
    listAccuracy: inMonth('by=feed', ...splits),
    getTimeDistance: [`line=${line}`, `line=${line}&from=${FIRST}T06:00&to=${FIRST}T12:00`],
    listWindows: [
      '',
      ...[
        'format=csv',
        'dimension=network&step=1h',
        'dimension=line&step=1d',
        'dimension=line&step=all',
        'dimension=station&step=all',
        `dimension=line&id=${line}&step=1h`,
      ].map((query) => `${query}&${SPAN}`),
    ],
    listPositions: ['', `line=${line}`],
    getPlayback: [`from=${isoTime(now - 15 * MINUTE)}&to=${isoTime(now)}`],
  };
}

/** All but those that run until they are stopped, or whose work is as long as their input: `import` and `replay`. */
export function commandsOf({ line }: Sample, files: Record<'dataDir' | 'config' | 'snapshot', string>): string[][] {
  const stored = (...args: string[]) => [...args, '--data-dir', files.dataDir];
  const report = (...args: string[]) => stored('report', '--from', FIRST, '--to', LAST, ...args);
  return [
    ['--help'],
    ['preset'],
    ['init', 'http://127.0.0.1/trips.pb', '--output', `${files.dataDir}/new.yaml`],
    ['inspect', files.snapshot],
    stored('doctor', '--config', files.config),
    stored('dead-letters'),
    stored('report'),
    ...['punctuality', 'headways', 'running-times', 'trips-not-run', 'crowding', 'accuracy'].map((topic) =>
      report('--about', topic),
    ),
    report('--format', 'csv'),
    report('--format', 'html'),
    report('--json'),
    report('--line', line, '--by', 'station'),
    ...['windows', 'positions', 'visits', 'trips'].map((table) => stored('export', table)),
    stored('export', 'visits', '--line', line),
    stored('sql', 'SELECT 1'),
    stored('sql', 'SELECT line, count(*) FROM trips GROUP BY 1'),
  ];
}
