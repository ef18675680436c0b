import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import { at, range } from '@linepulse/base';
import { addDays, DAY, floorTo, HOUR, localDate, MINUTE, serviceDayStart } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { Database } from '@linepulse/store';
import { importHistory } from '../import/import-history.ts';
import { type PastJob, story } from './past.ts';

/** As seldom as still times every stop, the last included. Positions so far apart would add nothing. */
const POLL_SECONDS = 2 * MINUTE;
/** Days are imported one by one, and meet when the fewest trips are under way. */
const QUIETEST_SECONDS = 3 * HOUR;
const WEEK_DAYS = 7;

setPriority(constants.priority.PRIORITY_LOW);
process.on('disconnect', () => process.exit(1));
const [{ from, until, ...job }] = (await once(process, 'message')) as [PastJob];
const network = at(job.config.networks, 0);
const timeZone = network.timeZone ?? 'utc';
const today = localDate(until - QUIETEST_SECONDS, timeZone);
const city = createCity({ slowdowns: story(addDays(today, 1 - WEEK_DAYS)) });

const nightBefore = (daysAgo: number) => serviceDayStart(addDays(today, -daysAgo), timeZone) + QUIETEST_SECONDS;

function* pollsBetween(start: number, end: number) {
  for (let time = floorTo(start, POLL_SECONDS); time < end; time += POLL_SECONDS) {
    yield { name: `trip-updates/${time}.pb`, bytes: city.tripUpdates(time) };
  }
}

const db = new Database(job.databaseUrl);
const { signal } = new AbortController();
// Each day is followed by the same day of the week before, so that there is soon something to compare.
const order = range(Math.ceil((until - from) / DAY) + 2).sort((a, b) => (a % WEEK_DAYS) - (b % WEEK_DAYS));
for (const daysAgo of order) {
  const [start, end] = [Math.max(from, nightBefore(daysAgo)), Math.min(until, nightBefore(daysAgo - 1))];
  // The timetable is the one that the live city has stored.
  const day = { inputs: pollsBetween(start, end), timetables: [] };
  if (start < end) await importHistory({ ...job, ...day, db, network, threads: 1, signal });
}
await db.close();
process.exit(0);
