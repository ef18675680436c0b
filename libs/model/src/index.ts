/** The words that every other project shares. */
export * from './changes.ts';
export * from './collections.ts';
export * from './entities.ts';
export * from './errors.ts';
export * from './hfp.ts';
export * from './packing.ts';
export * from './present.ts';
export * from './random.ts';
export * from './records.ts';
export * from './sharding.ts';
export * from './snapshot.ts';
export * from './time.ts';
export * from './trip-index.ts';
