import { createHash } from 'node:crypto';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { InputError, messageOf } from '@linepulse/base';
import type { Content } from './content.ts';
import { PackedTimetable } from './packed-timetable.ts';
import type { Timetable } from './timetable.ts';

// The stored form is one line, `linepulse-timetable <version> <id> <bytes of JSON>`, and then gzip of the
// content as JSON, followed by the typed arrays that the JSON points to.
const FORMAT_VERSION = 1;
const HEADER = /^linepulse-timetable (\d+) (?:(\w+) (\d+)\n)?/;
const MAX_HEADER_BYTES = 128;
const ID_LENGTH = 16;

/** Stands in the JSON for a typed array. */
interface ArrayPlace {
  bytesPerElement: number;
  fromByte: number;
  toByte: number;
}

const isArrayPlace = (value: object): value is ArrayPlace => 'fromByte' in value;

/** A copy with some objects replaced. Typed arrays stand only in objects, so the long lists need no walking. */
function replacing(value: unknown, replace: (value: object) => object | undefined): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return (
    replace(value) ?? Object.fromEntries(Object.entries(value).map(([key, part]) => [key, replacing(part, replace)]))
  );
}

function encode(content: Content): { json: Buffer; arrays: Uint8Array[] } {
  const arrays: Uint8Array[] = [];
  let toByte = 0;
  const plain = replacing(content, (value): ArrayPlace | undefined => {
    if (!(value instanceof Int32Array || value instanceof Uint8Array)) return undefined;
    arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    toByte += value.byteLength;
    return { bytesPerElement: value.BYTES_PER_ELEMENT, fromByte: toByte - value.byteLength, toByte };
  });
  return { json: Buffer.from(JSON.stringify(plain)), arrays };
}

function decode(json: Buffer, arrays: Buffer): Content {
  return replacing(JSON.parse(json.toString()), (value) => {
    if (!isArrayPlace(value)) return undefined;
    const copy = new Uint8Array(arrays.subarray(value.fromByte, value.toByte));
    return value.bytesPerElement === 1 ? copy : new Int32Array(copy.buffer);
  }) as Content;
}

/** Taken over what was read, so it does not depend on how the tables were packed or spelt. */
export function digestOf(content: Content): string {
  const { json, arrays } = encode(content);
  const hash = createHash('sha256').update(`${FORMAT_VERSION}`);
  for (const part of [json, ...arrays]) hash.update(part);
  return hash.digest('hex').slice(0, ID_LENGTH);
}

export function serializeTimetable(timetable: Timetable): Uint8Array {
  if (!(timetable instanceof PackedTimetable)) throw new Error('Only an imported timetable can be serialised');
  const { json, arrays } = encode(timetable.content);
  return Buffer.concat([
    Buffer.from(`linepulse-timetable ${FORMAT_VERSION} ${timetable.id} ${json.length}\n`),
    // Members of a gzip file unpack as one, so the parts need not be joined first.
    ...[json, ...arrays].map((part) => gzipSync(part, { level: constants.Z_BEST_SPEED })),
  ]);
}

export function deserializeTimetable(bytes: Uint8Array): Timetable {
  const [header = '', version, id, jsonBytes] =
    HEADER.exec(Buffer.from(bytes.subarray(0, MAX_HEADER_BYTES)).toString()) ?? [];
  if (Number(version) > FORMAT_VERSION) {
    throw new InputError(
      'timetable-format',
      `The stored timetable has format ${version}, but this Linepulse reads format ${FORMAT_VERSION}.`,
      'Upgrade Linepulse to the version that stored it.',
    );
  }
  try {
    if (!id) throw new Error('it has no header');
    const body = gunzipSync(bytes.subarray(header.length));
    return new PackedTimetable(id, decode(body.subarray(0, Number(jsonBytes)), body.subarray(Number(jsonBytes))));
  } catch (error) {
    throw new InputError('timetable-format', `The stored timetable is damaged: ${messageOf(error)}.`);
  }
}
