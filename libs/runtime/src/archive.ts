import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import {
  appendToArchive,
  type BodyRecord,
  type Commit,
  countUnarchived,
  MAX_ARCHIVE_BACKLOG_BYTES,
  readArchiveStatus,
} from '@linepulse/queues';
import type { Runtime } from './runtime.ts';

export interface RawBody {
  bytes: Buffer;
  /** The same bytes as the publisher compressed them, if it did. */
  gzipped: Buffer | null;
}

/** Hands an accepted body to the archiver, in the commit that hands its content to the differ. */
export async function archiveIn(commit: Commit, runtime: Runtime, network: string, record: BodyRecord, body: RawBody) {
  const { broker, config } = runtime;
  if (config.retention.archiveSeconds === 0) return;
  const keys = broker.keys(network);
  const { waitingBytes } = await readArchiveStatus(broker, network);
  if (waitingBytes >= MAX_ARCHIVE_BACKLOG_BYTES) return countUnarchived(commit, keys);
  const options = { level: constants.Z_BEST_SPEED, chunkSize: 256 * 1024 };
  appendToArchive(commit, keys, record, body.gzipped ?? (await promisify(gzip)(body.bytes, options)));
}
