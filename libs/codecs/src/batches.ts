import { joined } from '@linepulse/base';
import { BATCH, type Batch, field, type ValueOf } from '@linepulse/model';
import { compressed } from './codec.ts';
import { inCells, newPackedList } from './layouts.ts';

export const batchCodec = compressed(inCells(field.object(BATCH)));

/** A batch that is packed as it is gathered. */
export const newPackedBatch = () => ({
  changes: newPackedList(BATCH.changes),
  departed: newPackedList(BATCH.departed),
  passages: newPackedList(BATCH.passages),
  positionPassages: newPackedList(BATCH.positionPassages),
  predictions: newPackedList(BATCH.predictions),
});
export type PackedBatch = ReturnType<typeof newPackedBatch>;

/** Several batches as one, in lists. */
export const unpackBatches = (batches: ValueOf<typeof BATCH>[]): Batch => ({
  changes: joined(batches.map(({ changes }) => [...changes])),
  departed: joined(batches.map(({ departed }) => [...departed])),
  passages: joined(batches.map(({ passages }) => [...passages])),
  positionPassages: joined(batches.map(({ positionPassages }) => [...positionPassages])),
  predictions: {
    *[Symbol.iterator]() {
      for (const { predictions } of batches) yield* predictions;
    },
  },
});
