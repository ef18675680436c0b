import { joined } from '@linepulse/base';
import type { Batch, Change, PackedSnapshot, Passage, Place } from '@linepulse/model';
import type { Layout } from './cells.ts';
import { CALL, TRIP, TRIP_INSTANCE, TRIP_UPDATE, VEHICLE } from './entities.ts';
import { PackedList } from './packed-list.ts';

const TRIP_UPDATES = PackedList.layoutOf(TRIP_UPDATE);

export const SNAPSHOT: Layout<PackedSnapshot> = {
  write(cells, { time, trips, vehicles, alerts, rejects }) {
    cells.put(time).putList(vehicles, VEHICLE.write).put(alerts).put(rejects);
    TRIP_UPDATES.write(cells, trips);
  },
  read: (cells) => ({
    time: cells.take(),
    vehicles: cells.takeList(VEHICLE.read),
    alerts: cells.take(),
    rejects: cells.take(),
    trips: TRIP_UPDATES.read(cells),
  }),
};

const PLACE: Layout<Place | null> = {
  write(cells, place) {
    cells.put(place !== null);
    if (place) cells.put(place.line).put(place.lat).put(place.lon);
  },
  read: (cells) => (cells.take() ? { line: cells.take(), lat: cells.take(), lon: cells.take() } : null),
};

const CHANGE: Layout<Change> = {
  write(cells, { entity, kind, value, from }) {
    cells.put(entity).put(kind);
    if (entity === 'trip') TRIP.write(cells, value);
    else if (entity === 'vehicle') VEHICLE.write(cells, value);
    else cells.put(value);
    PLACE.write(cells, from);
  },
  read(cells) {
    const entity = cells.take<Change['entity']>();
    if (entity === 'trip') return { entity, kind: cells.take(), value: TRIP.read(cells), from: PLACE.read(cells) };
    if (entity === 'vehicle')
      return { entity, kind: cells.take(), value: VEHICLE.read(cells), from: PLACE.read(cells) };
    return { entity, kind: cells.take(), value: cells.take(), from: PLACE.read(cells) };
  },
};

const PASSAGE: Layout<Passage> = {
  write(cells, { trip, vehicleId, source, calls }) {
    TRIP_INSTANCE.write(cells, trip);
    cells.putId(vehicleId).put(source).putList(calls, CALL.write);
  },
  read: (cells) => ({
    trip: TRIP_INSTANCE.read(cells),
    vehicleId: cells.take(),
    source: cells.take(),
    calls: cells.takeList(CALL.read),
  }),
};

/** A batch that is packed as it is gathered. */
export const newPackedBatch = () => ({
  changes: new PackedList(CHANGE),
  departed: new PackedList(TRIP),
  passages: new PackedList(PASSAGE),
});
export type PackedBatch = ReturnType<typeof newPackedBatch>;

const [CHANGES, TRIPS, PASSAGES] = [
  PackedList.layoutOf(CHANGE),
  PackedList.layoutOf(TRIP),
  PackedList.layoutOf(PASSAGE),
];

export const BATCH: Layout<PackedBatch> = {
  write(cells, { changes, departed, passages }) {
    CHANGES.write(cells, changes);
    TRIPS.write(cells, departed);
    PASSAGES.write(cells, passages);
  },
  read: (cells) => ({ changes: CHANGES.read(cells), departed: TRIPS.read(cells), passages: PASSAGES.read(cells) }),
};

/** Several batches as one, in lists. */
export const unpackBatches = (batches: PackedBatch[]): Batch => ({
  changes: joined(batches.map(({ changes }) => [...changes])),
  departed: joined(batches.map(({ departed }) => [...departed])),
  passages: joined(batches.map(({ passages }) => [...passages])),
});
