import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { floorTo, MINUTE } from '@linepulse/model';
import { delayOfVisit, type Visit } from '@linepulse/observing';
import { importTimetable } from '@linepulse/timetable';
import bindings from 'gtfs-realtime-bindings';
import { corpusPath } from '../testing/corpus.ts';
import { isOnTime, percent, printTable, printTarget, quantileOf, seconds, shareOf, signed } from './figures.ts';
import { follow, type Input, type Outcome } from './pipeline.ts';
import { CLOSE_SECONDS } from './score.ts';

const { FeedMessage } = bindings.transit_realtime;
const THINNED_SECONDS = 2 * MINUTE;

export function* recorded(city: string, feed: string): Generator<{ feed: string; body: Uint8Array }> {
  const folder = corpusPath('recordings', city, feed);
  for (const file of readdirSync(folder).sort()) yield { feed, body: gunzipSync(readFileSync(`${folder}/${file}`)) };
}

/** The first poll of every two minutes. */
function* thinned(polls: Iterable<{ feed: string; body: Uint8Array }>): Generator<Input> {
  let last = 0;
  for (const poll of polls) {
    const slot = floorTo(Number(FeedMessage.decode(poll.body).header.timestamp), THINNED_SECONDS);
    if (slot > last) yield poll;
    last = slot;
  }
}

/** At timepoints, or at every stop where no visit is at one. */
function onTimeShare(visits: Visit[]): number {
  const timepoints = visits.filter(({ timing }) => timing === 'exact');
  const judged = timepoints.length > 0 ? timepoints : visits.filter(({ timing }) => timing === 'approximate');
  const verdicts = judged.flatMap((visit) => {
    const delay = delayOfVisit(visit);
    return delay === null ? [] : isOnTime(delay, visit.isLast);
  });
  return shareOf(verdicts, Boolean);
}

const windowsWithDelays = ({ samples }: Outcome): number => [...samples.values()].filter(Boolean).length;

const summaryOf = (name: string, outcome: Outcome) => ({
  Recording: name,
  Visits: outcome.visits.length,
  'On time': percent(onTimeShare(outcome.visits)),
  'Median precision': seconds(
    quantileOf(
      outcome.visits.flatMap(({ precision }) => precision ?? []),
      0.5,
    ),
  ),
  'Windows with delays': `${windowsWithDelays(outcome)} of ${outcome.samples.size}`,
});

/** How far each departure lies outside its bracket, in seconds, or null where none was found. */
function missesOf(visits: Visit[], isFirst: boolean): (number | null)[] {
  const departures = new Map(visits.map((visit) => [`${visit.tripId} ${visit.sequence}`, visit.actualDeparture]));
  const [, ...lines] = readFileSync(corpusPath('expected', 'washington.brackets.csv'), 'utf8').trim().split('\n');
  return lines.flatMap((line) => {
    const [tripId, sequence, , passedAfter, passedBy, , first] = line.split(',');
    if (Number(first) !== Number(isFirst)) return [];
    const time = departures.get(`${tripId} ${sequence}`) ?? null;
    return time === null ? null : time - Math.min(Number(passedBy), Math.max(Number(passedAfter), time));
  });
}

function againstBrackets(visits: Visit[], isFirst: boolean) {
  const misses = missesOf(visits, isFirst);
  const found = misses.filter((miss) => miss !== null);
  const isClose = (miss: number | null) => miss !== null && Math.abs(miss) <= CLOSE_SECONDS;
  const close = shareOf(misses, isClose);
  const row = {
    Stops: isFirst ? 'first' : 'later',
    Brackets: misses.length,
    Found: percent(shareOf(misses, (miss) => miss !== null)),
    'Within 20 s, of found': percent(shareOf(found, isClose)),
    'Within 20 s, of all': percent(close),
    'Too early': found.filter((miss) => miss < -CLOSE_SECONDS).length,
    'Too late': found.filter((miss) => miss > CLOSE_SECONDS).length,
  };
  return { close, row };
}

export async function printWashington(): Promise<void> {
  const timetable = await importTimetable(corpusPath('recordings', 'washington', 'gtfs.zip'));
  const polls = [...recorded('washington', 'coordinates-only')];
  const [full, sparse] = [follow(timetable, polls), follow(timetable, thinned(polls))];
  const [first, later] = [againstBrackets(full.visits, true), againstBrackets(full.visits, false)];
  console.log('Departures from coordinates alone, against the two fixes between which the agency saw the stop passed.');
  console.log('A bracket with no departure is left out of "of found", and is a miss in "of all".');
  printTable([first.row, later.row]);
  const moved = onTimeShare(sparse.visits) - onTimeShare(full.visits);
  printTable([summaryOf('a fix every 30 s', full), summaryOf('thinned to two minutes', sparse)]);
  printTarget('98 % of all later departures are found within 20 s', later.close >= 98);
  printTarget('85 % of all first departures are found within 20 s', first.close >= 85);
  printTarget('every window has delays', windowsWithDelays(full) === full.samples.size);
  printTarget(`thinning moves the share on time by under 2 points: ${signed(moved, 'points')}`, Math.abs(moved) < 2);
}

export async function printAustin(): Promise<void> {
  const timetable = await importTimetable(corpusPath('recordings', 'austin', 'gtfs.zip'));
  const outcome = follow(timetable, recorded('austin', 'vehicle-positions'));
  console.log('Coordinates every two minutes, and no shapes. There is no truth to compare with.');
  printTable([summaryOf('Austin', outcome)]);
  printTarget('there are visits and delays', outcome.visits.length > 0 && windowsWithDelays(outcome) > 0);
}
