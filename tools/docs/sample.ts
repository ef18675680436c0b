// `npm run sample`: writes the archive that docs/guides/board-report.md imports, into `sample/`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { DateTime } from 'luxon';

const POLL_SECONDS = 2 * MINUTE;

const folder = join(process.env.INIT_CWD ?? '.', 'sample');
const city = createCity({ lines: 6, vehicles: 24, slowdowns: [{ line: '20', share: 0.1, fromDate: '20260201' }] });
mkdirSync(join(folder, 'archive'), { recursive: true });
writeFileSync(join(folder, 'gtfs.zip'), city.timetableZip(2026));

// Only the morning rush of every other Monday in January and February, so that it imports in seconds.
const firstMonday = DateTime.fromISO('2026-01-05T07:00', { zone: city.timeZone });
for (let start = firstMonday; start.month <= 2; start = start.plus({ weeks: 2 })) {
  for (let time = start.toSeconds(); time <= start.plus({ hours: 2 }).toSeconds(); time += POLL_SECONDS) {
    writeFileSync(join(folder, `archive/${time}.pb`), city.tripUpdates(time));
  }
}
