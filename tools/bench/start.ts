import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toSeconds } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { startFeedServer } from '../testing/feed-server.ts';
import { scratchFolder } from './harness/cache.ts';
import { medians } from './harness/measure.ts';
import { type Cpu, cpuSoFar, totalOf } from './harness/processes.ts';
import type { Benchmark, Defer, Figure } from './harness/report.ts';
import { until } from './harness/rig.ts';
import { startUp } from './harness/up.ts';
import { listen } from './live/listen.ts';

/** Longer than a poll's interval. A quicker restart keeps the feed's pace, and shows the stored vehicles meanwhile. */
const STOPPED_MS = 25_000;

/** From the command to a position on the stream that the map follows. One that is left from before does not count. */
async function timeToVehicle(defer: Defer, args: string[]): Promise<Cpu & Record<'seconds' | 'listening', number>> {
  const startMs = Date.now();
  const secondsSoFar = () => (Date.now() - startMs) / 1000;
  const up = await startUp(defer, args);
  const listening = secondsSoFar();
  let isSeen = false;
  const look = (json: Buffer | string) => {
    const { entity, value } = JSON.parse(json.toString());
    isSeen ||= entity === 'vehicle' && Date.parse(value.time) >= startMs - 1000;
  };
  for (const json of await listen(defer, `${up.origin}/api/v1/networks/default/changes`, look)) look(json);
  await until('a vehicle', () => isSeen);
  const measured = { ...cpuSoFar(), seconds: secondsSoFar(), listening };
  await up.stop();
  return measured;
}

async function restarts(defer: Defer, what: string, source: string[]): Promise<Figure[]> {
  const args = [...source, '--data-dir', scratchFolder(defer)];
  await timeToVehicle(defer, args);
  const cpu = await medians({ warmUps: 0, runs: 3 }, () => sleep(STOPPED_MS).then(() => timeToVehicle(defer, args)));
  return [
    {
      what: `\`up\` again, to the first new position: ${what}`,
      value: cpu.seconds,
      unit: 's',
      target: { below: 5 },
      cpu,
    },
    { what: '  until the API listens', value: cpu.listening, unit: 's' },
    { what: '  CPU of all processes', value: totalOf(cpu) / 1000, unit: 's' },
  ];
}

const start: Benchmark = async (defer) => {
  const city = createCity({ lines: 300, fixSeconds: 1 });
  const timetable = join(scratchFolder(defer), 'gtfs.zip');
  writeFileSync(timetable, city.timetableZip(new Date().getUTCFullYear()));
  const server = await startFeedServer();
  defer(server.close);
  const url = server.serve('/positions.pb', () => ({ body: city.vehiclePositions(toSeconds(Date.now())) }));
  return [
    ...(await restarts(defer, 'the simulated city', [])),
    ...(await restarts(defer, 'a feed of 300 lines', ['--feed', url, '--gtfs', timetable])),
  ];
};

export default start;
