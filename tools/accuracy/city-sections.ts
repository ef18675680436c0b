import { HOUR } from '@linepulse/model';
import type { CityOptions } from '@linepulse/simulator';
import { drivingTimesOf } from './driving-times.ts';
import { percent, printTable, printTarget, quantileOf, seconds, shareOf, signed } from './figures.ts';
import { type Comparison, decidingErrorOf, foundOf, has, type Pair, scoreOf } from './score.ts';
import {
  both,
  coordinates,
  isTimetabled,
  MESSY,
  measure,
  SOURCES,
  type Source,
  SPARSE,
  TIDY,
  trialOf,
  updates,
  withStatus,
} from './simulated.ts';

const MONDAY_MORNING = Date.parse('2026-01-05T07:00:00+01:00') / 1000;
const seed = Number(process.env.SEED ?? 1);

const morningIn = (options: Partial<CityOptions>) => trialOf({ ...options, seed }, MONDAY_MORNING, HOUR);

function columnsOf(pairs: Pair[], invented: Comparison['invented']) {
  const { served, found, close, closeFirst } = scoreOf(pairs);
  return {
    Served: served,
    Found: percent(found),
    'Of those, within 20 s': percent(close),
    'First departures within 30 s': percent(closeFirst),
    Invented: invented.length,
  };
}

function rowOf(name: string, { pairs, invented, atSkippedStops }: Comparison) {
  const timetabled = pairs.filter(isTimetabled);
  const { trueOnTime, onTimeError } = scoreOf(timetabled);
  return {
    Source: name,
    ...columnsOf(timetabled, invented),
    'At skipped stops': atSkippedStops,
    'Truly on time': percent(trueOnTime),
    'Off by': signed(onTimeError, 'points'),
  };
}

function printPrecision({ pairs }: Comparison): void {
  const stated = foundOf(pairs).flatMap(({ truth, seen }) => {
    const { precision } = seen;
    return precision === null ? [] : { precision, error: decidingErrorOf(truth, seen) };
  });
  const [precisions, errors] = [stated.map(({ precision }) => precision), stated.map(({ error }) => error)];
  printTable([
    {
      'Visits with a precision': stated.length,
      'Error within it': percent(shareOf(stated, ({ precision, error }) => error <= precision)),
      'Within twice it': percent(shareOf(stated, ({ precision, error }) => error <= 2 * precision)),
      'Median precision': seconds(quantileOf(precisions, 0.5)),
      'Median error': seconds(quantileOf(errors, 0.5)),
      '95 % of errors within': seconds(quantileOf(errors, 0.95)),
    },
  ]);
}

/** Kinds that nearly every trip has would only repeat the total. */
function printKinds({ pairs, invented }: Comparison): void {
  const kinds = [...new Set(pairs.flatMap(({ truth }) => truth.mess ?? []))].sort();
  const rows = kinds.map((kind) => ({
    'Trips with': kind,
    ...columnsOf(
      pairs.filter(({ truth }) => has(truth, kind)),
      invented.filter(({ truth }) => has(truth, kind)),
    ),
  }));
  printTable(rows.filter(({ Served }) => Served < 0.9 * pairs.length));
  for (const { seen, truth } of invented.slice(0, 5)) {
    const what = truth ? `${truth.outcome}; ${truth.mess?.join(', ')}` : 'no such call';
    console.log(`Invented: ${seen.tripKey} at sequence ${seen.sequence} by ${seen.vehicleId} (${what})`);
  }
}

async function printMessy(name: string, options: Partial<CityOptions>, source: Source): Promise<Comparison> {
  const comparison = measure(await morningIn(options), source);
  console.log('Added, duplicated and replaced trips count only under their own kind, and where a visit is invented.');
  printTable([rowOf(name, comparison)]);
  printPrecision(comparison);
  printKinds(comparison);
  return comparison;
}

export async function printCoordinates(): Promise<void> {
  const { pairs, invented } = await printMessy('coordinates', MESSY, coordinates);
  const { found, close, closeFirst, onTimeError } = scoreOf(pairs.filter(isTimetabled));
  printTarget(`98 % of visits are found: ${percent(found)}`, found >= 98);
  printTarget(`95 % of those are within 20 s: ${percent(close)}`, close >= 95);
  printTarget(`90 % of all first departures are within 30 s: ${percent(closeFirst)}`, closeFirst >= 90);
  printTarget(`none is invented: ${invented.length}`, invented.length === 0);
  printTarget(`the share on time is within 1 point: ${signed(onTimeError, 'points')}`, Math.abs(onTimeError) <= 1);
}

export const printStatus = () => printMessy('coordinates and stop status', MESSY, withStatus);
export const printSparse = () => printMessy('sparse coordinates', SPARSE, coordinates);
export const printUpdates = () => printMessy('trip updates', MESSY, updates);

export async function printDriving(): Promise<void> {
  const trial = await morningIn(MESSY);
  const sources = [
    { name: 'coordinates', source: coordinates, limit: 5 },
    { name: 'coordinates and stop status', source: withStatus, limit: 5 },
    { name: 'coordinates and exact reports', source: both(coordinates, updates), limit: 2 },
  ];
  const results = sources.flatMap(({ name, source, limit }) => {
    const pairs = measure(trial, source).pairs.filter(isTimetabled);
    return (['slowLine', 'fastLine'] as const).map((kind) => ({ name, kind, limit, ...drivingTimesOf(pairs, kind) }));
  });
  printTable(
    results.map(({ name, kind, found, planned, real, seen, error, reallyStood, seenStood }) => ({
      Source: name,
      Lines: kind,
      Found: percent(found),
      Planned: seconds(planned),
      True: seconds(real),
      Observed: seconds(seen),
      'Off by': signed(error, '%'),
      'Standing, true': seconds(reallyStood),
      'Standing, observed': seconds(seenStood),
    })),
  );
  for (const { name, kind, limit, error } of results) {
    printTarget(`within ${limit} % from ${name}, ${kind}`, Math.abs(error) <= limit);
  }
}

export async function printTidy(): Promise<void> {
  const trial = await trialOf({ ...TIDY, seed, lines: 5 }, MONDAY_MORNING, HOUR);
  printTable(Object.entries(SOURCES).map(([name, source]) => rowOf(name, measure(trial, source))));
}
