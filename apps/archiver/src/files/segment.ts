import { crc32, deflateRawSync } from 'node:zlib';
import { InputError } from '@linepulse/base';
import { formatNamed } from '@linepulse/formats';
import type { ArchiveEntry } from '@linepulse/pipeline';
import { unzipSync, Zip, ZipDeflate, type ZipInputFile } from 'fflate';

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
/** Zip's number for the method. */
const DEFLATE = 8;

/** A segment is a plain zip of gzipped bodies and a manifest, so that other tools can read it too. It comes in parts. */
export function packSegment({ settings, entries }: Segment): Uint8Array[] {
  const parts: Uint8Array[] = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(part);
  });
  const listed = entries.map(({ gzipped, ...record }): Listed => {
    const filename = `${record.feed}/${record.id}.${formatNamed(record.format).extension}.gz`;
    // The library's own checksum takes ten times as long.
    const file: ZipInputFile = { filename, size: gzipped.length, crc: crc32(gzipped), compression: DEFLATE };
    zip.add(file);
    // Level 0 only marks where the file ends, which readers that start at the top of a zip need.
    file.ondata?.(
      null,
      deflateRawSync(gzipped, { level: 0, chunkSize: 1024 + gzipped.length + (gzipped.length >> 10) }),
      true,
    );
    return { ...record, file: filename };
  });
  const manifest: Manifest = { version: ARCHIVE_FORMAT_VERSION, settings, entries: listed };
  const manifestFile = new ZipDeflate(MANIFEST);
  zip.add(manifestFile);
  manifestFile.push(Buffer.from(JSON.stringify(manifest)), true);
  zip.end();
  return parts;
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
