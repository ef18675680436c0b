import type { ChangeOf, EntityType, Publication } from '@linepulse/model';
import type { DifferState, TrackedTables } from './state.ts';

/** Notes that a step has begun, and gives the number of the latest snapshot. */
export function countStep({ counters }: DifferState, { type, time }: Pick<Publication, 'type' | 'time'>): number {
  const number = (counters.get('snapshots') ?? 0) + (type === 'snapshot' ? 1 : 0);
  if (type === 'snapshot') counters.set('snapshots', number);
  if (type !== 'end') counters.set('time', time);
  return number;
}

/** Leaves the entities and the counters as the diff that made a publication left them. */
export function redoPublication(state: DifferState, publication: Publication): void {
  const snapshotNumber = countStep(state, publication);
  const tables: TrackedTables = state;
  function redo<Type extends EntityType>({ entity, kind, value }: ChangeOf<Type>): void {
    const records = tables[entity];
    const known = kind === 'missing' ? records.get(value.key) : undefined;
    if (kind === 'removed') records.delete(value.key);
    else if (known) records.set(value.key, { ...known, missingSince: snapshotNumber });
    else records.set(value.key, { value, publishedAt: publication.time, missingSince: null });
  }
  for (const change of publication.changes) redo(change);
}
