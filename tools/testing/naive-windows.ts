import { isoTime, type Snapshot } from '@linepulse/model';
import fc from 'fast-check';
import { aSnapshot, aTrip, EIGHT_O_CLOCK } from './entities.ts';

/** The rows from publishing every snapshot in full: plain lists of samples, with no differ, shard or histogram. */
export function naiveWindowRows(snapshots: readonly Snapshot[]) {
  const samples = new Map<string, number[]>();
  for (const { time, trips } of snapshots) {
    for (const { status, delay, line, station } of trips) {
      if (status !== 'running' || delay === null) continue;
      for (const [dimension, id] of Object.entries({ network: 'all', line, station })) {
        const name = JSON.stringify([isoTime(time - (time % 300)), dimension, id]);
        if (id !== null) samples.set(name, [...(samples.get(name) ?? []), delay]);
      }
    }
  }
  return inAnyOrder(
    [...samples].map(([name, delays]) => {
      const [start, dimension, id] = JSON.parse(name);
      const count = delays.sort((a, b) => a - b).length;
      const rank = (percent: number) => delays[Math.ceil((percent * count) / 100) - 1];
      const mean = delays.reduce((sum, delay) => sum + delay) / count;
      return { start, dimension, id, count, mean, p50: rank(50), p90: rank(90), min: delays[0], max: delays.at(-1) };
    }),
  );
}

/** Window rows as sorted lines of text, for comparing. */
export const inAnyOrder = (rows: readonly object[]): string[] =>
  rows
    .map((row) => JSON.stringify(row, ['start', 'dimension', 'id', 'count', 'mean', 'p50', 'p90', 'min', 'max']))
    .sort();

const TRIP_IDS = ['a', 'b', 'c', 'd', 'e', 'f'];

const tripState = fc.record({
  line: fc.constantFrom('r1', 'r2', 'r3', '__proto__', null),
  station: fc.constantFrom('s1', 's2', 's3', null),
  status: fc.constantFrom('running', 'running', 'running', 'upcoming', 'finished', 'implausible'),
  delay: fc.option(fc.integer({ min: -90, max: 600 })),
});

const poll = fc.record({
  // Mostly steady polling, with the odd gap of several windows.
  afterSeconds: fc.oneof(
    { weight: 9, arbitrary: fc.integer({ min: 1, max: 90 }) },
    fc.integer({ min: 250, max: 2_000 }),
  ),
  // A trip stays as it was, vanishes, returns as it was, or takes a new state.
  moves: fc.array(fc.tuple(fc.constantFrom(...TRIP_IDS), fc.oneof(fc.constantFrom('vanish', 'return'), tripState)), {
    maxLength: 3,
  }),
});

/** A feed's accepted snapshots, with trips that hold steady, change, vanish, return and move to other lines. */
export const arbitrarySnapshots = fc.array(poll, { minLength: 1, maxLength: 60, size: 'max' }).map((polls) => {
  const trips = new Map(TRIP_IDS.map((id) => [id, aTrip(id)]));
  const away = new Set<string>();
  let time = EIGHT_O_CLOCK;
  return polls.map(({ afterSeconds, moves }) => {
    time += afterSeconds;
    for (const [id, move] of moves) {
      if (move === 'vanish') away.add(id);
      else away.delete(id);
      if (typeof move === 'object') trips.set(id, aTrip(id, { ...move, stop: move.station }));
    }
    return aSnapshot(time, { trips: [...trips].filter(([id]) => !away.has(id)).map(([, trip]) => trip) });
  });
});
