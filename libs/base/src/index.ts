/** What any program needs. It knows no transit and does no I/O. */

export { isGzip } from './bytes.ts';
export { at, getOrCreate, groupBy, joined, range, snug } from './collections.ts';
export { ExplainedError, InputError, messageOf, sentenceOf } from './errors.ts';
export { count, NONE, percent } from './figures.ts';
export {
  AS_IS,
  type FieldPackings,
  fields,
  listOf,
  mapOf,
  optional,
  orNull,
  type Packing,
  RECORD_KEY,
  type Shape,
  unstored,
} from './packing.ts';
export { hashText, type Random, seededRandom } from './random.ts';
export { Records, SHAPE_KEY, SharedRecords, type Tables } from './records.ts';
export { compareText, folded, luminance, shellWord } from './text.ts';
