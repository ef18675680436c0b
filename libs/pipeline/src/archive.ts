import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import { type Commit, release } from '@linepulse/engine';
import {
  ARCHIVE_AFTER_MS,
  appendToArchive,
  type BodyRecord,
  countUnarchived,
  MAX_ARCHIVE_BACKLOG_BYTES,
  readArchiveStatus,
} from './archive-inbox.ts';
import type { Runtime } from './runtime.ts';

export interface RawBody {
  bytes: Buffer;
  /** The same bytes as the publisher compressed them, if it did. */
  gzipped: Buffer | null;
}

/** Null when the archive is off. */
export type PreparedBody = Promise<Buffer> | null;

/** Gzip on the thread pool, in one trip if the body halves: a second would wait for the main thread to be free. */
export const compress = (bytes: Buffer): Promise<Buffer> =>
  promisify(gzip)(bytes, {
    level: constants.Z_BEST_SPEED,
    flush: constants.Z_FINISH,
    chunkSize: 1024 + (bytes.length >> 1),
  });

/** Starts to compress an accepted body, so that this goes on while the caller reads it. */
export function prepareForArchive({ config }: Runtime, { bytes, gzipped }: RawBody): PreparedBody {
  if (config.retention.archiveSeconds === 0) return null;
  return gzipped ? Promise.resolve(gzipped) : compress(bytes);
}

/** Frees a body once it is committed. The compression, which reads it, may not have been waited for yet. */
export async function releaseBody(bytes: Buffer, prepared: PreparedBody): Promise<void> {
  const gzipped = await prepared;
  if (gzipped) release(gzipped);
  release(bytes);
}

/** Hands a body to the archiver, in the commit that hands its content to the differ. */
export async function archiveIn(
  commit: Commit,
  { broker }: Runtime,
  network: string,
  record: BodyRecord,
  body: PreparedBody,
) {
  if (!body) return;
  const keys = broker.keys(network);
  const { waitingBytes } = await readArchiveStatus(broker, network);
  if (waitingBytes >= MAX_ARCHIVE_BACKLOG_BYTES) countUnarchived(commit, keys);
  else appendToArchive(commit, keys, record, await body);
  await broker.nudge('archive', [{ network }], { afterMs: ARCHIVE_AFTER_MS });
}
