import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { installedPeer } from './cache.ts';

const VERSION = '4.18.2';

const SCRIPT = `
import * as gtfs from 'gtfs';
const [name, config] = JSON.parse(process.argv[1]);
const [startCpu, startMs] = [process.cpuUsage(), performance.now()];
await gtfs[name](config);
const { user, system } = process.cpuUsage(startCpu);
const wallMs = performance.now() - startMs;
const table = name === 'importGtfs' ? 'stop_times' : 'stop_time_updates';
const { rows } = gtfs.openDb(config).prepare('SELECT count(*) AS rows FROM ' + table).get();
console.log(JSON.stringify({ cpuMs: (user + system) / 1000, wallMs, rows }));`;

/** Calls the `gtfs` package in a process of its own. Starting that process is not counted. */
export async function runNodeGtfs(name: 'importGtfs' | 'updateGtfsRealtime', sqlitePath: string, agency: object) {
  const cwd = await installedPeer('gtfs', VERSION);
  const call = JSON.stringify([name, { agencies: [agency], sqlitePath, verbose: false, downloadTimeout: 600_000 }]);
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', SCRIPT, call], { cwd });
  const spent: Record<'cpuMs' | 'wallMs' | 'rows', number> = JSON.parse(stdout);
  if (spent.rows === 0) throw new Error(`node-gtfs stored nothing in ${name}`);
  return spent;
}
