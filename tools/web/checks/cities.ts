import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { range } from '@linepulse/base';
import { serveCity } from '@linepulse/cli';
import { DAY, MINUTE } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { runLinepulse } from '../../testing/cli.ts';
import { rushHourClock, startUp } from '../up.ts';

export const HOSTILE = '<img src=x onerror=alert(1)><script>alert(2)</script>';
/** Half a minute of the city's time in each poll, so that there is history to show within seconds. */
const PACE = 30;

const FIRST_MORNING = Date.parse('2025-03-03T06:00:00Z') / 1000;
const POLLS_A_MORNING = 75;

const alder = createCity({ lines: 5 });

/** Line 20 is slow on the second of two mornings, and the city still runs now, whatever the hour. */
const birch = createCity({
  lines: 3,
  quietNights: false,
  slowdowns: [{ line: '20', share: 2, stops: [3, 8], fromDate: '20250304' }],
});

/** Every stop's name ends in markup. */
function hostileTimetable(year: number): Uint8Array {
  const files = unzipSync(alder.timetableZip(year));
  const [header = '', ...rows] = strFromU8(files['stops.txt'] ?? new Uint8Array())
    .trim()
    .split(/\r?\n/);
  const column = header.split(',').indexOf('stop_name');
  const renamed = rows.map((row) =>
    row
      .split(',')
      .map((cell, index) => (index === column ? `${cell} ${HOSTILE}` : cell))
      .join(),
  );
  return zipSync({ ...files, 'stops.txt': strToU8([header, ...renamed].join('\n')) });
}

async function importMornings(cwd: string): Promise<void> {
  const times = [0, DAY].flatMap((day) =>
    range(POLLS_A_MORNING).map((poll) => FIRST_MORNING + day + poll * 2 * MINUTE),
  );
  for (const feed of ['tripUpdates', 'vehiclePositions'] as const) {
    await mkdir(join(cwd, 'past', feed), { recursive: true });
    for (const time of times) await writeFile(join(cwd, 'past', feed, `${time}.pb`), birch[feed](time));
  }
  await writeFile(join(cwd, 'past.zip'), birch.timetableZip(2025));
  const where = ['--config', 'config.yaml', '--data-dir', 'data', '--network', 'birch'];
  const { code, stderr } = await runLinepulse(['import', 'past', '--gtfs', 'past.zip', '--threads', '1', ...where], {
    cwd,
  });
  if (code !== 0) throw new Error(stderr);
}

/**
 * One `linepulse up` with four networks. `alder` races through a morning long past, until it is halted. `birch` runs
 * now, and has two imported mornings. `empty` has only a timetable, and `bare` no timetable or positions.
 */
export async function startCities() {
  const clock = rushHourClock(PACE);
  let haltedAtMs: number | undefined;
  const [past, present] = await Promise.all([
    serveCity({ city: { ...alder, timetableZip: hostileTimetable }, clock: () => haltedAtMs ?? clock() }),
    serveCity({ city: birch, clock: Date.now }),
  ]);
  const { gtfs, tripUpdates, vehiclePositions, alerts } = past.urls;
  const feed = (url: string, interval = '1s') => ({ url, interval });
  const networks = {
    alder: {
      gtfs,
      areas: 'areas.json',
      feeds: { trips: feed(tripUpdates), positions: feed(vehiclePositions), alerts: feed(alerts, '5s') },
    },
    birch: {
      gtfs: present.urls.gtfs,
      feeds: { trips: feed(present.urls.tripUpdates, '30s'), positions: feed(present.urls.vehiclePositions, '30s') },
    },
    empty: { gtfs, feeds: { broken: feed(`${tripUpdates}.gone`, '60s') } },
    bare: { feeds: { trips: feed(tripUpdates, '10s'), broken: feed(`${tripUpdates}.gone`, '10s') } },
  };
  const up = await startUp(networks, { 'areas.json': JSON.stringify(alder.districts) });
  const imported = importMornings(up.folder);
  // Whoever waits for it hears of a failure.
  const ended = imported.catch(() => {});
  return {
    url: up.url,
    imported,
    halt() {
      haltedAtMs = clock();
    },
    async stop() {
      await ended;
      await up.stop();
      await Promise.all([past.close(), present.close()]);
    },
  };
}
