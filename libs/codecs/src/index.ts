/** The bytes in which messages lie in Redis. They are written from field lists, and say which fields they have. */

export { batchCodec, newPackedBatch, type PackedBatch, unpackBatches } from './batches.ts';
export { type Codec, compressed, compressedJson, plainJson } from './codec.ts';
export { inCells, labelOf, newPackedList, shapeOf } from './layouts.ts';
