import type { Batch, Change, Passage, Snapshot } from '@linepulse/model';
import type { Layout } from './cells.ts';
import { CALL, TRIP, TRIP_INSTANCE, TRIP_UPDATE, VEHICLE } from './entities.ts';

export const SNAPSHOT: Layout<Snapshot> = {
  write(cells, { time, trips, vehicles, alerts, rejects }) {
    cells.put(time).putList(trips, TRIP_UPDATE.write).putList(vehicles, VEHICLE.write).put(alerts).put(rejects);
  },
  read: (cells) => ({
    time: cells.take(),
    trips: cells.takeList(TRIP_UPDATE.read),
    vehicles: cells.takeList(VEHICLE.read),
    alerts: cells.take(),
    rejects: cells.take(),
  }),
};

const CHANGE: Layout<Change> = {
  write(cells, { entity, kind, value, from }) {
    cells.put(entity).put(kind);
    if (entity === 'trip') TRIP.write(cells, value);
    else if (entity === 'vehicle') VEHICLE.write(cells, value);
    else cells.put(value);
    cells.put(from);
  },
  read(cells) {
    const entity = cells.take<Change['entity']>();
    if (entity === 'trip') return { entity, kind: cells.take(), value: TRIP.read(cells), from: cells.take() };
    if (entity === 'vehicle') return { entity, kind: cells.take(), value: VEHICLE.read(cells), from: cells.take() };
    return { entity, kind: cells.take(), value: cells.take(), from: cells.take() };
  },
};

const PASSAGE: Layout<Passage> = {
  write(cells, { trip, vehicleId, source, calls }) {
    TRIP_INSTANCE.write(cells, trip);
    cells.put(vehicleId).put(source).putList(calls, CALL.write);
  },
  read: (cells) => ({
    trip: TRIP_INSTANCE.read(cells),
    vehicleId: cells.take(),
    source: cells.take(),
    calls: cells.takeList(CALL.read),
  }),
};

export const BATCH: Layout<Batch> = {
  write(cells, { changes, departed, passages }) {
    cells.putList(changes, CHANGE.write).putList(departed, TRIP.write).putList(passages, PASSAGE.write);
  },
  read: (cells) => ({
    changes: cells.takeList(CHANGE.read),
    departed: cells.takeList(TRIP.read),
    passages: cells.takeList(PASSAGE.read),
  }),
};
