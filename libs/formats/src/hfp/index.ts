/**
 * Reads Helsinki's high-frequency positioning (HFP), versions 1 and 2, from a broker's messages or from `.hfp` lines.
 * No message throws: each ends up in its batch as a report, an error or a skip. What is made of a message does not
 * depend on the batch that it came in.
 */

export { cutPendingHfp, diffHfp } from './diff/batch.ts';
export { HFP, readBatch } from './format.ts';
export { HFP_LIMITS } from './limits.ts';
export { LineLog, MAX_BODY_BYTES } from './line-log.ts';
export { type RawMessage, readHfpLines } from './lines.ts';
export { HfpReader } from './reader.ts';
export type { HfpBatch } from './report.ts';
