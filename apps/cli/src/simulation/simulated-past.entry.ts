import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import { at, range } from '@linepulse/base';
import { History, prepareDays, readerOf } from '@linepulse/history';
import { addDays, DAY, floorTo, HOUR, localDate, MINUTE, serviceDayStart } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { Database } from '@linepulse/store';
import { importHistory } from '../import/import-history.ts';
import { type PastJob, story } from './past.ts';

/** One for each window of delays. Positions so far apart would add nothing. */
const POLL_SECONDS = 5 * MINUTE;
/** The stops since the last poll, with their true times, and those whose predictions are scored. */
const LISTED_SECONDS: [number, number] = [POLL_SECONDS, 15 * MINUTE];
/** Imports meet when the fewest trips are under way. */
const QUIETEST_SECONDS = 3 * HOUR;
const WEEK_DAYS = 7;

setPriority(constants.priority.PRIORITY_LOW);
process.on('disconnect', () => process.exit(1));
const [{ from, until, ...job }] = (await once(process, 'message')) as [PastJob];
const network = at(job.config.networks, 0);
const timeZone = network.timeZone ?? 'utc';
const today = localDate(until - QUIETEST_SECONDS, timeZone);
const city = createCity({ ...story(addDays(today, 1 - WEEK_DAYS)), listedSeconds: LISTED_SECONDS });

const nightBefore = (daysAgo: number) => serviceDayStart(addDays(today, -daysAgo), timeZone) + QUIETEST_SECONDS;

function* pollsBetween(start: number, end: number) {
  // The last is at the very end, so that no time is left unwatched before what follows.
  for (let due = floorTo(start, POLL_SECONDS); due < end + POLL_SECONDS; due += POLL_SECONDS) {
    const time = Math.min(due, end);
    yield { name: `trip-updates/${time}.pb`, bytes: city.tripUpdates(time) };
  }
}

const db = new Database(job.databaseUrl);
const { signal } = new AbortController();
const reader = readerOf(db, Date.now, job.dataDir);
// Today comes first, as the pages open on it. The rest goes a week at a time, since each import has to warm up.
const cuts = [
  until,
  ...range(Math.ceil((until - from) / DAY / WEEK_DAYS) + 2).map((week) => nightBefore(week * WEEK_DAYS)),
];
for (const [index, cut] of cuts.slice(1).entries()) {
  const [start, end] = [Math.max(from, cut), at(cuts, index)];
  // The timetable is the one that the live city has stored.
  const part = { inputs: pollsBetween(start, end), timetables: [] };
  if (start >= end) continue;
  await importHistory({ ...job, ...part, db, network, threads: 1, signal });
  // Upkeep waits until a day has been quiet for a while, so the first question would have to make every file.
  const history = await History.open(reader, network);
  await prepareDays(history, await history.wholePeriod());
}
await db.close();
process.exit(0);
