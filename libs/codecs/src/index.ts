/** The bytes in which snapshots, changes and samples lie in Redis. Each is part of the stored format. */

export { inCells } from './cells.ts';
export { type Codec, compressed, compressedJson, plainJson } from './codec.ts';
export { TRIP_UPDATE } from './entities.ts';
export { HFP_BATCH, HFP_REPORT } from './hfp.ts';
export { BATCH, newPackedBatch, type PackedBatch, SNAPSHOT, unpackBatches } from './messages.ts';
export { PackedList } from './packed-list.ts';
