import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '@linepulse/base';
import { type City, createCity, sizedForTrips } from '@linepulse/simulator';
import bindings from 'gtfs-realtime-bindings';
import { cachedFolder } from './cache.ts';

export const { FeedMessage } = bindings.transit_realtime;

export const POLL_SECONDS = 20;
/** A Wednesday, in the morning rush. */
const START = Date.parse('2027-03-10T07:00:05Z') / 1000;
const YEAR = 2027;

export interface Body {
  /** When it is received. */
  time: number;
  bytes: Buffer;
}

export interface SimulatedFeed {
  /** A GTFS folder. */
  timetable: string;
  bodies: Body[];
}

/** Snapshots that each have this many trips of 20 stops, and the timetable of those trips. */
export async function simulatedFeed(trips: number, snapshots = 24): Promise<SimulatedFeed> {
  const times = range(snapshots).map((index) => START + index * POLL_SECONDS);
  const folder = await cachedFolder(`feed-${trips}-trips-${snapshots}`, (folder) => {
    const city = createCity(sizedForTrips(trips));
    const tripIds = new Set<unknown>();
    for (const time of times) {
      const bytes = city.tripUpdates(time);
      for (const { tripUpdate } of FeedMessage.decode(bytes).entity) tripIds.add(tripUpdate?.trip.tripId);
      writeFileSync(join(folder, `${time}.pb`), bytes);
    }
    writeTimetable(join(folder, 'gtfs'), city, tripIds);
  });
  const bodies = times.map((time) => ({ time, bytes: readFileSync(join(folder, `${time}.pb`)) }));
  return { timetable: join(folder, 'gtfs'), bodies };
}

export function writeTimetable(folder: string, city: City, tripIds: Set<unknown>): void {
  mkdirSync(folder);
  for (const { file, columns, rows } of city.timetableTables(YEAR)) {
    const tripColumn = columns.indexOf('trip_id');
    const lines = [columns.join(',')];
    for (const row of rows) if (tripColumn < 0 || tripIds.has(row[tripColumn])) lines.push(row.join(','));
    writeFileSync(join(folder, file), `${lines.join('\n')}\n`);
  }
}
