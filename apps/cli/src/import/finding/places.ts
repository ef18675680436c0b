import { randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { constants, crc32, createGunzip, createGzip, createInflateRaw, inflateRawSync } from 'node:zlib';
import { isGzip } from '@linepulse/base';
import { FEED_LIMITS } from '@linepulse/formats/gtfs-realtime';

/** Where a file's bytes lie: it may be part of a zip, or of the spool. Any thread can read it. */
export interface Place {
  /** A path, or an open file. */
  file: string | number;
  offset: number;
  length: number;
  zipped?: { isDeflated: boolean; checksum: number };
}

const HEAD_BYTES = 8_192;
const CHUNK_BYTES = 256 * 1024;

/** Some of its bytes, as they lie there. */
export function readRange({ file, offset, length }: Place, start = 0, end = length): Buffer {
  const descriptor = typeof file === 'number' ? file : openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(end, length) - start));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset + start));
  } finally {
    if (descriptor !== file) closeSync(descriptor);
  }
}

export function readWhole(place: Place): Buffer {
  const { zipped } = place;
  const options = { maxOutputLength: FEED_LIMITS.bodyBytes, chunkSize: CHUNK_BYTES };
  const bytes = zipped?.isDeflated ? inflateRawSync(readRange(place), options) : readRange(place);
  if (zipped && crc32(bytes) !== zipped.checksum) throw new Error('Its checksum is wrong, so the zip is damaged.');
  return bytes;
}

export function readHead(place: Place): Buffer {
  const head = readRange(place, 0, HEAD_BYTES);
  return place.zipped?.isDeflated ? inflateRawSync(head, { finishFlush: constants.Z_SYNC_FLUSH }) : head;
}

/** A failure reaches whoever reads the last stream. */
const through = (source: Readable, next: NodeJS.ReadWriteStream & Readable): Readable =>
  pipeline(source, next, () => {});

export function streamOfRange(place: Place, start = 0, end = place.length): Readable {
  function* chunks() {
    for (let from = start; from < end; from += CHUNK_BYTES)
      yield readRange(place, from, Math.min(end, from + CHUNK_BYTES));
  }
  return Readable.from(chunks(), { objectMode: false });
}

/** Its content, with the packing of a zip and of gzip taken off. */
export function unpackedStream(place: Place): Readable {
  const stored = streamOfRange(place);
  const inflated = place.zipped?.isDeflated ? through(stored, createInflateRaw({ chunkSize: CHUNK_BYTES })) : stored;
  return isGzip(readHead(place)) ? through(inflated, createGunzip({ chunkSize: CHUNK_BYTES })) : inflated;
}

/** Holds what cannot be read again where it lies. Its file has no name, so even a killed import leaves nothing. */
export class Spool {
  readonly #file: number;
  #length = 0;

  constructor(folder: string) {
    const path = join(folder, `import-${randomUUID()}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#file = openSync(path, 'ax+', 0o600);
    rmSync(path);
  }

  /** One at a time. */
  async add(content: Readable | Uint8Array, packing: 'gzip' | 'none'): Promise<Place> {
    const offset = this.#length;
    const source = content instanceof Readable ? content : Readable.from([content]);
    const options = { level: constants.Z_BEST_SPEED, chunkSize: CHUNK_BYTES };
    for await (const chunk of packing === 'gzip' ? through(source, createGzip(options)) : source) {
      writeFileSync(this.#file, chunk);
      this.#length += chunk.length;
    }
    return { file: this.#file, offset, length: this.#length - offset };
  }

  close(): void {
    closeSync(this.#file);
  }
}
