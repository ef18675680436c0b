/** How far each feed can be trusted, hour by hour. */

export { SPEEDS_IN_KMH } from './core/measure.ts';
export { type FeedQualityHour, meanOf, mergeQuality, type QualityHour } from './core/tally.ts';
export { QUALITY, readOpenQuality } from './statistic.ts';
export { latestQualityStart, loadQuality } from './store.ts';
