import { InputError } from '@linepulse/model';
import type { ArchiveEntry } from '@linepulse/queues';
import { unzipSync, zipSync } from 'fflate';

const ARCHIVE_FORMAT_VERSION = 1;

/** What a replay must know of the config that the live run had. */
export interface RunSettings {
  /** In the order of the config. */
  feeds: string[];
  timeZone: string | null;
  windowSeconds: number;
  heartbeatSeconds: number;
  evictAfterPolls: number;
}

export interface Segment {
  settings: RunSettings;
  entries: ArchiveEntry[];
}

type Listed = Omit<ArchiveEntry, 'gzipped'> & { file: string };
type Manifest = { version: number; settings: RunSettings; entries: Listed[] };

const MANIFEST = 'manifest.json';

/** A segment is a plain zip of gzipped bodies and a manifest, so that other tools can read it too. */
export function packSegment({ settings, entries }: Segment): Uint8Array {
  const files: Record<string, Uint8Array> = {};
  const listed = entries.map(({ gzipped, ...record }): Listed => {
    const file = `${record.feed}/${record.id}.${record.format === 'hfp' ? 'hfp' : 'pb'}.gz`;
    files[file] = gzipped;
    return { ...record, file };
  });
  const manifest: Manifest = { version: ARCHIVE_FORMAT_VERSION, settings, entries: listed };
  return zipSync({ ...files, [MANIFEST]: [Buffer.from(JSON.stringify(manifest)), { level: 6 }] }, { level: 0 });
}

export function unpackSegment(bytes: Uint8Array, path: string): Segment {
  const damaged = () => new InputError('damaged-archive', `${path} is damaged.`, 'Remove it to replay the rest.');
  let files: Record<string, Uint8Array>;
  let manifest: Manifest;
  try {
    files = unzipSync(bytes);
    manifest = JSON.parse(new TextDecoder().decode(files[MANIFEST]));
  } catch {
    throw damaged();
  }
  if (manifest.version > ARCHIVE_FORMAT_VERSION) {
    const message = `${path} has format ${manifest.version}, and this Linepulse reads up to ${ARCHIVE_FORMAT_VERSION}.`;
    throw new InputError('newer-format', message, 'Upgrade Linepulse.');
  }
  const entries = manifest.entries.map(({ file, ...record }) => {
    const body = files[file];
    if (!body) throw damaged();
    return { ...record, gzipped: Buffer.from(body.buffer, body.byteOffset, body.length) };
  });
  return { settings: manifest.settings, entries };
}
