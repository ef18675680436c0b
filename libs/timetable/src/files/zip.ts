import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer, text } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { InputError, messageOf } from '@linepulse/base';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { TIMETABLE_LIMITS, tooLarge } from '../limits.ts';
import type { Source, SourceFile } from './table-files.ts';

const END_RECORD = { signature: 'PK\x05\x06', bytes: 22, commentLengthAt: 20 };
const MAX_TRAILING_BYTES = 4_000_000;

/** Where the zip in a file ends. Some servers append a web page, which `unzip` ignores and yauzl refuses. */
async function zipLength(path: string): Promise<number> {
  const { size } = await stat(path);
  const start = Math.max(0, size - MAX_TRAILING_BYTES);
  const tail = await buffer(createReadStream(path, { start }));
  const record = tail.lastIndexOf(END_RECORD.signature);
  if (record < 0 || record + END_RECORD.bytes > tail.length) return size;
  return Math.min(size, start + record + END_RECORD.bytes + tail.readUInt16LE(record + END_RECORD.commentLengthAt));
}

class FileRanges extends yauzl.RandomAccessReader {
  constructor(private readonly path: string) {
    super();
  }

  override _readStreamForRange(start: number, end: number) {
    return createReadStream(this.path, { start, end: end - 1 });
  }
}

export async function openZip(path: string): Promise<Source> {
  let zip: ZipFile | undefined;
  try {
    // Names are left undecoded, or yauzl would refuse `../stops.txt`. Nothing is ever written under them.
    zip = await yauzl.fromRandomAccessReaderPromise(new FileRanges(path), await zipLength(path), {
      autoClose: false,
      decodeStrings: false,
    });
    if (zip.entryCount > TIMETABLE_LIMITS.files) throw tooLarge('The zip', TIMETABLE_LIMITS.files, 'files');
    const files: SourceFile[] = [];
    for await (const entry of zip.eachEntry()) files.push(fileOf(zip, entry));
    return { files, close: zip.close.bind(zip) };
  } catch (error) {
    zip?.close();
    throw error instanceof InputError ? error : await notAZip(path, error);
  }
}

function fileOf(zip: ZipFile, entry: Entry): SourceFile {
  return {
    path: entry.fileNameRaw.toString().replaceAll('\\', '/'),
    bytes: entry.uncompressedSize,
    async *read() {
      if (entry.isEncrypted()) throw new Error('it is locked with a password');
      let checksum = 0;
      for await (const chunk of await zip.openReadStreamPromise(entry)) {
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
      if (checksum !== entry.crc32) throw new Error('its checksum is wrong, so the zip is damaged');
    },
  };
}

async function notAZip(path: string, error: unknown): Promise<InputError> {
  const start = (await text(createReadStream(path, { end: 255 }))).trim();
  if (start.startsWith('PK')) {
    return new InputError(
      'timetable-damaged',
      `The timetable's zip is cut short or damaged (${messageOf(error)}).`,
      'Download it again.',
    );
  }
  // Its text is not quoted, as an error page may repeat the key in the URL.
  const kind = start.startsWith('<') ? 'a web page' : start ? 'another kind of file' : 'empty';
  return new InputError(
    'timetable-not-zip',
    `The timetable is ${kind}, not a zip.`,
    'Give the GTFS zip itself, or the folder that holds its .txt files.',
  );
}
