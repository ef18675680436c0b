import { ENTITY_TYPES, type Entities, type EntityType, type PackedSnapshot } from '@linepulse/model';
import { Diff, type DiffOptions } from './diff.ts';
import { findLastPassages, PassageFinder } from './passages.ts';
import type { DifferState } from './state.ts';

/** Compares a full snapshot with what was last published. */
export function diffSnapshot(state: DifferState, snapshot: PackedSnapshot, options: DiffOptions): Diff {
  const passages = new PassageFinder(state, snapshot.time, (passage) => diff.pass(passage));
  const diff = new Diff(state, options, { type: 'snapshot', time: snapshot.time });
  let tripCount = 0;
  for (const trip of snapshot.trips) {
    passages.read(trip);
    diff.see('trip', trip);
    tripCount++;
  }
  passages.finish(tripCount);
  diff.sweep('trip');
  diffList(diff, 'vehicle', snapshot.vehicles);
  diffList(diff, 'alert', snapshot.alerts);
  diff.reject(snapshot.rejects);
  return diff;
}

/** Says that a feed has stopped. One taken out of the config also loses its entities; a finished replay keeps them. */
export function diffEnd(state: DifferState, { time, retire }: { time: number; retire: boolean }, shards = 1): Diff {
  const diff = new Diff(state, { heartbeatSeconds: 0, evictAfterPolls: 0, shards }, { type: 'end', time });
  findLastPassages(state, (passage) => diff.pass(passage));
  if (retire) for (const entity of ENTITY_TYPES) diff.sweep(entity, () => false);
  return diff;
}

function diffList<Type extends EntityType>(diff: Diff, entity: Type, values: readonly Entities[Type][]): void {
  for (const value of values) diff.see(entity, value);
  diff.sweep(entity);
}
