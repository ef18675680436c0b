/** Parquet files of stored visits, and the questions that DuckDB answers from them. */

export { BOARD_POLICY, boardReport } from './board/page.ts';
export { openDuckDb, parquetFiles, sqlText, withConnection } from './duckdb.ts';
export { dayFiles } from './files/day-files.ts';
export { type ColumnTypes, writeParquet } from './files/from-json.ts';
export { parquetOf } from './files/parquet.ts';
export { scratchOf } from './files/workshop.ts';
export { History, type HistoryNetwork, type HistorySource } from './history.ts';
export { type Course, type DayTrip, plannedArrival, plannedDeparture } from './measuring/day-trip.ts';
export { judgeLine } from './measuring/judge.ts';
export { type LineDay, lineDayOf } from './measuring/line-day.ts';
export { STRETCH_KINDS, type StretchKind } from './measuring/running-times.ts';
export { dayTripsSeen } from './measuring/seen-trips.ts';
export type { Period } from './period.ts';
export { type AccuracyRow, accuracyRows } from './questions/accuracy.ts';
export { type Comparison, compared, comparedPeriod } from './questions/compare.ts';
export { crowdingRows } from './questions/crowding.ts';
export { headwayRows } from './questions/headways.ts';
export { lineBatches } from './questions/line-batches.ts';
export {
  DEFAULT_STANDARD,
  type PunctualityRow,
  punctualityRows,
  STOP_CHOICES,
  type Standard,
} from './questions/punctuality.ts';
export { selectedDays } from './questions/question.ts';
export {
  DEFAULT_BANDS,
  DEFAULT_PERCENTILE,
  PERCENTILE_EXPECTED,
  percentileOf,
  runningTimeRows,
} from './questions/running-times.ts';
export {
  DAY_KINDS,
  FACETS,
  type Facet,
  type Facets,
  HOURS_EXPECTED,
  hoursOf,
  type Selection,
} from './questions/selection.ts';
export {
  accuracySchema,
  COMPARED,
  columnsOf,
  crowdingSchema,
  headwaySchema,
  punctualitySchema,
  runningTimeSchema,
  tripNotRunSchema,
} from './questions/shapes.ts';
export { REASONS_NOT_RUN, tripsNotRun } from './questions/trips-not-run.ts';
export { readerOf } from './reader.ts';
export { timeDistance } from './time-distance.ts';
export { isInPeriod, tripPages } from './trips.ts';
export { keepFilesReady, prepareDays } from './upkeep.ts';
