import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { isGzip, messageOf } from '@linepulse/base';
import { extract } from 'tar-stream';
import yauzl from 'yauzl';
import type { FoundFile } from './look.ts';
import { type Place, readHead, readRange, type Spool, streamOfRange, unpackedStream } from './places.ts';

export type LeaveOut = (name: string, because: string) => void;

const ZIP_METHOD = { stored: 0, deflated: 8 };
const IS_PACKED = /\.(gz|tgz|zip)$/i;
/** What a Mac puts beside the files that it packs. */
const IS_METADATA = /(^|\/)(\._[^/]*|\.DS_Store)$/;

/** The files at any depth under a path. Links are followed, and a folder is entered once. */
export function* filesUnder(path: string, leaveOut: LeaveOut, entered = new Set<string>()): Iterable<FoundFile> {
  try {
    const stats = statSync(path);
    const place = { file: path, offset: 0, length: stats.size };
    if (stats.isFile()) yield { name: path, place, modifiedAtMs: stats.mtimeMs };
    if (!stats.isDirectory() || entered.has(realpathSync(path))) return;
    entered.add(realpathSync(path));
    for (const name of readdirSync(path).sort()) {
      if (!name.startsWith('.')) yield* filesUnder(join(path, name), leaveOut, entered);
    }
  } catch (error) {
    leaveOut(path, messageOf(error));
  }
}

/** A tar file is read from its start, so its files are copied to the spool. One that is cut short gives what it has. */
export async function* filesInTar(tar: FoundFile, spool: Spool): AsyncIterable<FoundFile> {
  const entries = extract();
  const source = unpackedStream(tar.place).on('error', (error) => entries.destroy(error));
  source.pipe(entries as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of entries) {
      const { name, type, mtime } = entry.header;
      if (type !== 'file' || IS_METADATA.test(name)) entry.resume();
      else {
        const place = await spool.add(Readable.from(entry), IS_PACKED.test(name) ? 'none' : 'gzip');
        yield { name: `${tar.name}/${name}`, place, modifiedAtMs: mtime?.getTime() ?? tar.modifiedAtMs };
      }
    }
  } finally {
    source.destroy();
  }
}

class PlaceReader extends yauzl.RandomAccessReader {
  constructor(private readonly place: Place) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return streamOfRange(this.place, start, end);
  }

  /** Without a stream for each header. */
  override read(into: Buffer, offset: number, length: number, start: number, done: (error: Error | null) => void) {
    const copying = async () => {
      if (readRange(this.place, start, start + length).copy(into, offset) < length) throw new Error('It is cut short.');
    };
    copying().then(() => done(null), done);
  }
}

/** A zip's files are read where they lie. Nothing is ever written under their names. */
export async function filesInZip(found: FoundFile, spool: Spool, leaveOut: LeaveOut): Promise<FoundFile[]> {
  const isPacked = found.place.zipped?.isDeflated || isGzip(readHead(found.place));
  const whole = isPacked ? await spool.add(unpackedStream(found.place), 'none') : found.place;
  const options = { autoClose: false, decodeStrings: false };
  const zip = await yauzl.fromRandomAccessReaderPromise(new PlaceReader(whole), whole.length, options);
  const files: FoundFile[] = [];
  for await (const entry of zip.eachEntry()) {
    const name = `${found.name}/${entry.fileNameRaw.toString().replaceAll('\\', '/')}`;
    if (name.endsWith('/') || IS_METADATA.test(name)) continue;
    try {
      if (entry.isEncrypted()) throw new Error('It is locked with a password.');
      if (!Object.values(ZIP_METHOD).includes(entry.compressionMethod)) throw new Error('Its compression is unknown.');
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      const zipped = { isDeflated: entry.compressionMethod === ZIP_METHOD.deflated, checksum: entry.crc32 };
      const place = { file: whole.file, offset: whole.offset + fileDataStart, length: entry.compressedSize, zipped };
      files.push({ name, place, modifiedAtMs: entry.getLastModDate().getTime() });
    } catch (error) {
      leaveOut(name, messageOf(error));
    }
  }
  return files;
}
