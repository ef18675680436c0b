import { visitsOf } from '@linepulse/observing';
import { readPositions } from '@linepulse/statistics/positions';
import { readTrips } from '@linepulse/statistics/visits';
import { loadWindows, rowsOf } from '@linepulse/statistics/windows';
import type { Database } from '@linepulse/store';
import { NETWORKS } from './recording.ts';
import { sameRows, type Verdict } from './verdict.ts';

const ALL_TIME = { from: 0, to: 10 ** 10 };
const KINDS = ['windows', 'positions', 'trips', 'visits', 'accuracy'] as const;

/** What a database holds, a line of text to a row. */
export type History = Record<(typeof KINDS)[number], string[]>;

/** Every feed's stored windows, with all their rows. */
export async function readWindows(db: Database) {
  const ofNetwork = async (network: string) =>
    (await loadWindows(db, { network, ...ALL_TIME })).map((window) => ({
      name: `${network}/${window.feed} at ${window.start}`,
      snapshots: window.snapshots,
      rows: rowsOf([window]).map((row) => JSON.stringify(row)),
    }));
  return (await Promise.all(NETWORKS.map(ofNetwork))).flat();
}

export async function readHistory(db: Database): Promise<History> {
  const windows = (await readWindows(db)).flatMap(({ name, snapshots, rows }) =>
    rows.map((row) => `${name}, ${snapshots} snapshots: ${row}`),
  );
  const counts = await db.query<{ text: string }>('SELECT to_json(cell)::text AS text FROM accuracy_counts cell');
  const history: History = { windows, positions: [], trips: [], visits: [], accuracy: counts.map(({ text }) => text) };
  for (const network of NETWORKS) {
    const add = (rows: string[], row: object) => rows.push(`${network} ${JSON.stringify(row)}`);
    for await (const page of readPositions(db, { network, ...ALL_TIME })) {
      for (const position of page) add(history.positions, position);
    }
    for await (const trip of readTrips(db, { network })) {
      add(history.trips, { ...trip, visits: trip.visits.length });
      for (const visit of visitsOf(trip)) add(history.visits, visit);
    }
  }
  return history;
}

export const sameHistory = (run: string, expected: History, found: History): Verdict[] =>
  KINDS.map((kind) => sameRows(`${run}: ${kind}`, expected[kind], found[kind]));
