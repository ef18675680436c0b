import type { Visit } from '@linepulse/observing';
import { importTimetable, type Timetable } from '@linepulse/timetable';
import { corpusPath } from '../testing/corpus.ts';
import { percent, printTable, quantileOf, seconds, shareOf } from './figures.ts';
import { follow } from './pipeline.ts';
import { recorded } from './recordings.ts';

function visitsFrom(feed: string, timetable: Timetable): Map<string, Visit> {
  const { visits } = follow(timetable, recorded('boston', feed));
  return new Map(visits.map((visit) => [`${visit.tripId} ${visit.station} ${visit.sequence}`, visit]));
}

/** An hour of a real subway, seen through its trip updates alone and through its positions alone. */
export async function printBoston(): Promise<void> {
  const timetable = await importTimetable(corpusPath('recordings', 'boston', 'gtfs-partial.zip'));
  const [updates, positions] = [visitsFrom('trip-updates', timetable), visitsFrom('vehicle-positions', timetable)];
  const rowOf = (name: string, field: 'actualArrival' | 'actualDeparture') => {
    const differences = [...updates].flatMap(([call, { [field]: told }]) => {
      const seen = positions.get(call)?.[field] ?? null;
      return told === null || seen === null ? [] : told - seen;
    });
    const sizes = differences.map(Math.abs);
    return {
      'Trip updates less positions': name,
      Pairs: differences.length,
      Median: seconds(quantileOf(differences, 0.5)),
      '90 % within': seconds(quantileOf(sizes, 0.9)),
      'Within 20 s': percent(shareOf(sizes, (size) => size <= 20)),
      'Within 60 s': percent(shareOf(sizes, (size) => size <= 60)),
    };
  };
  const fromBoth = [...updates.keys()].filter((call) => positions.has(call)).length;
  console.log(`${updates.size} visits from trip updates, ${positions.size} from positions, ${fromBoth} from both.`);
  printTable([rowOf('arrivals', 'actualArrival'), rowOf('departures', 'actualDeparture')]);
}
