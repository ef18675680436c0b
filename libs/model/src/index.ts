/** The words that every other project shares. */
export * from './changes.ts';
export * from './date-range.ts';
export * from './entities.ts';
export * from './fields.ts';
export * from './generated.ts';
export * from './plausible.ts';
export * from './predictions.ts';
export * from './present.ts';
export * from './sharding.ts';
export * from './snapshot.ts';
export * from './time.ts';
export * from './trip-index.ts';
