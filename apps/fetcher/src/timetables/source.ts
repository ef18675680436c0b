import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Source } from '@linepulse/config';
import { HOUR } from '@linepulse/model';
import type { TimetableProgress } from '@linepulse/pipeline';
import type { Logger } from '@linepulse/telemetry';
import { fingerprintOfPath, importTimetable, TIMETABLE_LIMITS, type Timetable } from '@linepulse/timetable';
import { fetchToFile } from '../http/fetch.ts';
import type { Validators } from '../http/headers.ts';
import { ProgressDisplay } from './progress.ts';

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

/** Imports a path or URL for a command that needs it before anything else, and shows the progress. */
export async function openTimetable(from: Source | string, log: Logger, signal?: AbortSignal): Promise<Timetable> {
  const source = typeof from === 'string' ? { location: from, headers: {} } : from;
  const display = new ProgressDisplay('Timetable', log);
  const onProgress = (progress: TimetableProgress) => {
    signal?.throwIfAborted();
    display.show(progress);
  };
  try {
    return await withLocalCopy(source, { onProgress, signal }, (copy) => {
      if (!copy) throw new Error('A request without conditions was answered "not modified"');
      return importTimetable(copy.path, { onProgress: (fraction) => onProgress({ step: 'reading', fraction }) });
    });
  } finally {
    display.close();
  }
}
