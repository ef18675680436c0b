import {
  ENTITY_TYPES,
  type Entities,
  type EntityType,
  type Snapshot,
  type Trip,
  type TripUpdate,
} from '@linepulse/model';
import { Diff, type DiffOptions } from './diff.ts';
import { findPassages, lastPassages } from './passages.ts';
import type { DifferState } from './state.ts';

/** Compares a full snapshot with what was last published. */
export function diffSnapshot(state: DifferState, snapshot: Snapshot, options: DiffOptions): Diff {
  const passages = findPassages(state, snapshot);
  const diff = new Diff(state, options, { type: 'snapshot', time: snapshot.time });
  diff.publication.passages = passages;
  diffList(diff, 'trip', snapshot.trips.map(withoutCalls));
  diffList(diff, 'vehicle', snapshot.vehicles);
  diffList(diff, 'alert', snapshot.alerts);
  diff.reject(snapshot.rejects);
  return diff;
}

/** Says that a feed has stopped. One taken out of the config also loses its entities; a finished replay keeps them. */
export function diffEnd(state: DifferState, { time, retire }: { time: number; retire: boolean }): Diff {
  const diff = new Diff(state, { heartbeatSeconds: 0, evictAfterPolls: 0 }, { type: 'end', time });
  diff.publication.passages = lastPassages(state);
  if (retire) for (const entity of ENTITY_TYPES) diff.sweep(entity, () => false);
  return diff;
}

function diffList<Type extends EntityType>(diff: Diff, entity: Type, values: readonly Entities[Type][]): void {
  const present = new Set<string>();
  for (const value of values) {
    present.add(value.key);
    diff.see(entity, value);
  }
  diff.sweep(entity, ({ key }) => present.has(key));
}

// Spelled out, as taking the rest of an object costs more than comparing it.
const withoutCalls = (trip: TripUpdate): Trip => ({
  key: trip.key,
  tripId: trip.tripId,
  serviceDate: trip.serviceDate,
  startTime: trip.startTime,
  line: trip.line,
  direction: trip.direction,
  timetableId: trip.timetableId,
  added: trip.added,
  status: trip.status,
  stop: trip.stop,
  station: trip.station,
  delay: trip.delay,
  predictedTime: trip.predictedTime,
});
