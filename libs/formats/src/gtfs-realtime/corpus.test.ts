import { readFileSync } from 'node:fs';
import { importTimetable } from '@linepulse/timetable';
import { corpusFeeds, corpusIsAbsent, corpusPath, expectedRows } from '@linepulse/tools/testing/corpus';
import bindings from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import { openFeed } from './feed.ts';
import { readSnapshot } from './snapshot.ts';

const EXPECTED = [
  { name: 'halifax', feed: 'halifax/TripUpdates.pb', gtfs: 'halifax/google_transit.zip' },
  { name: 'bart-2019', feed: 'bart-2019/bart-trip-updates.pb', gtfs: 'bart-2019/bart-rt.zip' },
  { name: 'sncb', feed: 'sncb/cancellation_realtime_rawdata', gtfs: 'sncb/cancellation_static_rawdata.zip' },
  { name: 'raba-redding', feed: 'raba-redding/raba-trip-updates.pb', gtfs: 'raba-redding/raba.zip' },
  {
    name: 'hsl',
    feed: 'hsl-trip-updates/no_trips_realtime_rawdata',
    gtfs: 'hsl-trip-updates/no_trips_static_rawdata.zip',
  },
  { name: 'ovapi-nl', feed: 'ovapi-nl-trip-updates/tripUpdates.pb' },
  { name: 'vbn-bremen', feed: 'vbn-bremen/trip-updates.pb' },
  { name: 'poznan', feed: 'poznan/trip_updates.pb' },
  { name: 'nyct-subway', feed: 'nyct-subway/a_division.nyct.gtfsrt' },
];

const FIELDS = ['tripId', 'serviceDate', 'line', 'status', 'stop', 'delay'];
const comparable = (rows: object[]) => rows.map((row) => JSON.stringify(row, FIELDS)).sort();

describe.skipIf(corpusIsAbsent)('real feeds', () => {
  it.each(EXPECTED)(
    'gives the trips of $name that an independent implementation gives',
    async ({ name, feed, gtfs }) => {
      const opened = openFeed(readFileSync(corpusPath('snapshots', feed)));
      const timetables = gtfs ? [await importTimetable(corpusPath('snapshots', gtfs))] : [];
      const { snapshot } = readSnapshot(opened, opened.headerTime ?? 0, timetables);
      expect(comparable(snapshot.trips)).toEqual(comparable(expectedRows(`${name}.trips`)));
    },
  );

  // Halifax sends NO_DATA_AVAILABLE for every vehicle, and Logroño's positions are dated an hour after their header.
  it.each([
    ['halifax/VehiclePositions.pb', false, 0],
    ['mbta-2022/VehiclePositions.pb', true, 0],
    ['logrono/vehiclePositions.pb', true, 3_600],
  ])('gives the vehicles of %s the occupancy that the bindings give', (file, hasSome, aheadSeconds) => {
    const body = readFileSync(corpusPath('snapshots', file));
    const { FeedMessage } = bindings.transit_realtime;
    const { entity } = FeedMessage.toObject(FeedMessage.decode(body), { enums: String });
    const feed = openFeed(body);
    const { vehicles } = readSnapshot(feed, (feed.headerTime ?? 0) + aheadSeconds, []).snapshot;
    expect(vehicles.length).toBeGreaterThan(0);
    expect(vehicles.some(({ occupancy }) => occupancy !== null)).toBe(hasSome);
    for (const { key, occupancy, occupancyPercent } of vehicles) {
      const { vehicle } = entity.find(
        (each: { vehicle: { vehicle: { id: string } } }) => each.vehicle.vehicle.id === key,
      );
      expect([occupancy, occupancyPercent]).toEqual([
        vehicle.occupancyStatus === 'NO_DATA_AVAILABLE' ? null : (vehicle.occupancyStatus ?? null),
        vehicle.occupancyPercentage ?? null,
      ]);
    }
  });

  it('reads every snapshot without an error, and accounts for every entity', () => {
    for (const path of corpusFeeds().filter((file) => file.startsWith(corpusPath('snapshots')))) {
      const feed = openFeed(readFileSync(path));
      const { trips, vehicles, alerts, rejects } = readSnapshot(feed, feed.headerTime ?? 0, []).snapshot;
      expect(
        rejects.filter(({ outcome }) => outcome === 'error'),
        path,
      ).toEqual([]);
      expect(trips.length + vehicles.length + alerts.length + rejects.length, path).toBeGreaterThanOrEqual(
        feed.entityCount,
      );
    }
  });
});
