import { type Entities, Records } from '@linepulse/model';
import type { DeadLetter } from './dead-letters.ts';

/** What a differ remembers of one entity. The fingerprint is a few fields of the value. */
export interface Tracked<Value> {
  /** As last published. */
  value: Value;
  /** By snapshot time. */
  publishedAt: number;
  /** The number of the first snapshot without it; null while it is live. */
  missingSince: number | null;
}

export type TrackedTables = { [Type in keyof Entities]: Records<Tracked<Entities[Type]>> };

export const newDifferState = () => ({
  ...({ trip: new Records(), vehicle: new Records(), alert: new Records() } as TrackedTables),
  deadLetters: new Records<DeadLetter>(),
  counters: new Records<number>(),
});

export type DifferState = ReturnType<typeof newDifferState>;
export type TableName = keyof DifferState;
