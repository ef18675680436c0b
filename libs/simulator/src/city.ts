import { alerts } from './feeds/alerts.ts';
import { type HfpMessage, hfpMessages } from './feeds/hfp.ts';
import { tripUpdates } from './feeds/trip-updates.ts';
import { vehiclePositions } from './feeds/vehicle-positions.ts';
import type { DistrictMap } from './geography/districts.ts';
import { type Table, timetableTables } from './gtfs/tables.ts';
import { zipChunks } from './gtfs/zip.ts';
import { buildNetwork } from './network/network.ts';
import { Operations } from './operations/operations.ts';
import { blocksOf } from './operations/schedule.ts';
import { type TrueVisit, trueVisits } from './operations/truth.ts';
import { type CityOptions, type FeedOptions, withDefaults } from './options.ts';

/** Times are whole seconds since the epoch. A span includes `from` and not `to`. */
export interface City {
  readonly name: string;
  readonly timeZone: string;
  readonly districts: DistrictMap;

  /** The GTFS timetable, valid from the year before `year` to the year after. */
  timetableTables(year: number): Table[];
  timetableZip(year: number): Uint8Array;
  /** The same bytes, made as they are read. */
  timetableZipChunks(year: number): Iterable<Uint8Array>;

  /** GTFS-Realtime bodies. `feed` overrides the city's own options. */
  tripUpdates(time: number, feed?: Partial<FeedOptions>): Uint8Array;
  vehiclePositions(time: number, feed?: Partial<FeedOptions>): Uint8Array;
  alerts(time: number): Uint8Array;
  /** In order of time. */
  hfpMessages(from: number, to: number, feed?: Partial<FeedOptions>): Iterable<HfpMessage>;

  /**
   * The stops left or passed in the span, trip by trip. A last stop counts when it is reached, and a cancelled
   * trip's stops when they were planned.
   */
  trueVisits(from: number, to: number): Iterable<TrueVisit>;
}

export function createCity(given: Partial<CityOptions> = {}): City {
  const options = withDefaults(given);
  const { seed, timeZone } = options;
  const network = buildNetwork(options);
  const blocks = blocksOf(network.lines, options);
  const operations = new Operations(options, blocks);
  const tables = (year: number) => timetableTables(network, blocks, timeZone, year);
  return {
    name: 'Port Alder',
    timeZone,
    districts: network.districts,
    timetableTables: tables,
    timetableZip: (year) => Buffer.concat([...zipChunks(tables(year))]),
    timetableZipChunks: (year) => zipChunks(tables(year)),
    tripUpdates: (time, feed) => tripUpdates(operations, time, { ...options, ...feed }),
    vehiclePositions: (time, feed) => vehiclePositions(operations, time, { ...options, ...feed }),
    alerts: (time) => alerts(seed, network.lines, time),
    hfpMessages: (from, to, feed) => hfpMessages(operations, from, to, { ...options, ...feed }),
    trueVisits: (from, to) => trueVisits(operations, from, to),
  };
}
