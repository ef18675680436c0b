import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Source } from '@linepulse/config';
import { HOUR } from '@linepulse/model';
import type { TimetableProgress } from '@linepulse/pipeline';
import { fingerprintOfPath, TIMETABLE_LIMITS } from '@linepulse/timetable';
import { fetchToFile } from '../http/fetch.ts';
import type { Validators } from '../http/types.ts';

const DOWNLOAD_TIMEOUT_SECONDS = HOUR / 2;

/** A timetable on this machine's disk. */
export interface LocalCopy {
  path: string;
  /** Stays the same while the files do. */
  fingerprint: string;
  validators: Validators | null;
}

interface Request {
  validators?: Validators | null;
  signal?: AbortSignal;
  onProgress(progress: TimetableProgress): void;
}

export const isUrl = ({ location }: Source): boolean => /^https?:\/\//i.test(location);

/** Tells sources apart in what is stored, without the key that a URL may hold. */
export const digestOf = ({ location }: Source): string =>
  createHash('sha256').update(location).digest('hex').slice(0, 8);

/** Hands `use` the source's files, or null if its server says that they have not changed. A download is then deleted. */
export async function withLocalCopy<Result>(
  source: Source,
  { onProgress, ...request }: Request,
  use: (copy: LocalCopy | null) => Promise<Result>,
): Promise<Result> {
  const { location, headers } = source;
  if (!isUrl(source)) return use({ path: location, fingerprint: await fingerprintOfPath(location), validators: null });

  const folder = await mkdtemp(join(tmpdir(), 'linepulse-timetable-'));
  try {
    const path = join(folder, 'gtfs.zip');
    const limits = { maxBytes: TIMETABLE_LIMITS.zipBytes, timeoutSeconds: DOWNLOAD_TIMEOUT_SECONDS };
    const response = await fetchToFile(
      { url: location, headers, accept: 'application/zip, */*;q=0.5', ...limits, ...request },
      path,
      (received, total) => onProgress({ step: 'downloading', fraction: total ? received / total : null }),
    );
    if (!response.modified) return await use(null);
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    return await use({ path, fingerprint: hash.digest('hex'), validators: response.validators });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
