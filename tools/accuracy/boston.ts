import { readdirSync, readFileSync } from 'node:fs';
import { at } from '@linepulse/base';
import type { Visit } from '@linepulse/statistics/visits';
import { importTimetable, type Timetable } from '@linepulse/timetable';
import { corpusPath } from '../testing/corpus.ts';
import { Observer } from '../testing/observer.ts';

const bostonPath = (...parts: string[]) => corpusPath('recordings', 'boston', ...parts);

function visitsFrom(feed: string, timetable: Timetable): Map<string, Visit> {
  const observer = new Observer(timetable);
  for (const file of readdirSync(bostonPath(feed)).sort()) observer.poll(readFileSync(bostonPath(feed, file)));
  const made = observer.end().visits.filter(({ skipped }) => !skipped);
  return new Map(made.map((visit) => [`${visit.tripId} ${visit.station} ${visit.sequence}`, visit]));
}

function spreadOf(differences: number[]) {
  const quantile = (values: number[], share: number) =>
    at(
      values.toSorted((a, b) => a - b),
      Math.ceil(share * values.length) - 1,
    );
  const sizes = differences.map(Math.abs);
  return {
    pairs: differences.length,
    median: quantile(differences, 0.5),
    p90Size: quantile(sizes, 0.9),
    within20: (100 * sizes.filter((size) => size <= 20).length) / sizes.length,
    within60: (100 * sizes.filter((size) => size <= 60).length) / sizes.length,
  };
}

/** An hour of a real subway, seen through its trip updates alone and through its positions alone. */
export async function compareBoston() {
  const timetable = await importTimetable(bostonPath('gtfs-partial.zip'));
  const [updates, positions] = [visitsFrom('trip-updates', timetable), visitsFrom('vehicle-positions', timetable)];
  /** The trip updates' time less the positions', in seconds. */
  const differences = (field: 'actualArrival' | 'actualDeparture') =>
    [...updates].flatMap(([name, { [field]: told }]) => {
      const seen = positions.get(name)?.[field] ?? null;
      return told === null || seen === null ? [] : told - seen;
    });
  return {
    fromUpdates: updates.size,
    fromPositions: positions.size,
    fromBoth: [...updates.keys()].filter((name) => positions.has(name)).length,
    arrivals: spreadOf(differences('actualArrival')),
    departures: spreadOf(differences('actualDeparture')),
  };
}
