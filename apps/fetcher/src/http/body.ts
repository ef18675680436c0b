import { pipeline, type Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from 'node:zlib';
import { InputError, isGzip } from '@linepulse/base';
import type { RawBody } from '@linepulse/pipeline';
import type { Dispatcher } from 'undici';
import { networkError } from './errors.ts';
import { contentLength, listValues } from './headers.ts';

// undici's interceptor knows neither unlabelled gzip nor bare deflate, and drops the gzipped bytes. The archive keeps
// those, and would otherwise spend 110 ms on compressing a national snapshot that takes 270 ms in all.

export type OpenResponse = Dispatcher.ResponseData & { host: string };
type Chunks = AsyncIterable<Buffer> | Buffer[];

// Each piece costs a trip to the thread pool, and zlib's own 16 kB would make a thousand of them for a large feed.
const ZLIB_OPTIONS = { chunkSize: 256 * 1024 };

const DECODERS = new Map<string, (start: Buffer) => Transform>([
  ['gzip', () => createGunzip(ZLIB_OPTIONS)],
  ['x-gzip', () => createGunzip(ZLIB_OPTIONS)],
  ['br', () => createBrotliDecompress(ZLIB_OPTIONS)],
  // Some servers leave out the zlib wrapper, whose first byte names method 8.
  ['deflate', (start) => (start.readUint8() % 16 === 8 ? createInflate : createInflateRaw)(ZLIB_OPTIONS)],
]);

/** Labels that name no compression, such as `identity` or `utf-8`, are passed over. */
const decoderOf = ({ headers }: OpenResponse) =>
  listValues(headers, 'content-encoding')
    .map((coding) => DECODERS.get(coding))
    .findLast(Boolean);

const tooLarge = (host: string, maxBytes: number): InputError =>
  new InputError(
    'too-large',
    `The answer from ${host} is larger than the limit of ${Number((maxBytes / 2 ** 20).toPrecision(4))} MB.`,
    'Check that the URL is the right one. If it is, ask the publisher for the data in parts.',
  );

/** The body as it was sent. It ends without an error only if it is complete. */
export async function* received(response: OpenResponse, maxBytes: number): AsyncGenerator<Buffer> {
  if ((contentLength(response.headers) ?? 0) > maxBytes) throw tooLarge(response.host, maxBytes);
  let size = 0;
  try {
    for await (const chunk of response.body) {
      size += chunk.length;
      if (size > maxBytes) break;
      yield chunk;
    }
  } catch (error) {
    throw networkError(error, response.host);
  }
  if (size > maxBytes) throw tooLarge(response.host, maxBytes);
}

async function* decode(chunks: Chunks, decoder: Transform, host: string, maxBytes: number): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    // A failure anywhere in the pipeline also surfaces in this loop.
    for await (const chunk of pipeline(chunks, decoder, () => {})) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge(host, maxBytes);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      'bad-compression',
      `The compressed answer from ${host} is damaged or incomplete.`,
      'Tell the publisher if this keeps happening.',
    );
  }
}

async function* rejoined(start: Buffer, rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield start;
  yield* rest;
}

/** Undoes the response's `Content-Encoding` as the chunks arrive. */
export async function* unpacked(
  chunks: AsyncGenerator<Buffer>,
  response: OpenResponse,
  maxBytes: number,
): AsyncGenerator<Buffer> {
  const start = await chunks.next();
  if (start.done) return;
  const whole = rejoined(start.value, chunks);
  const decoder = decoderOf(response)?.(start.value);
  yield* decoder ? decode(whole, decoder, response.host, maxBytes) : whole;
}

async function collect(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const parts: Buffer[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  return Buffer.concat(parts);
}

/** Chunks that waited to be joined would double the body's memory, until the next full garbage collection. */
async function collectExactly(chunks: AsyncIterable<Buffer>, length: number): Promise<Buffer> {
  const whole = Buffer.allocUnsafe(length);
  let filled = 0;
  for await (const chunk of chunks) filled += chunk.copy(whole, filled);
  return whole.subarray(0, filled);
}

export async function readBody(response: OpenResponse, maxBytes: number): Promise<RawBody> {
  const undo = (packed: Buffer, decoder: Transform) => collect(decode([packed], decoder, response.host, maxBytes));
  const [chunks, length] = [received(response, maxBytes), contentLength(response.headers)];
  const wire = await (length && length <= maxBytes ? collectExactly(chunks, length) : collect(chunks));
  const decoder = wire.length > 0 ? decoderOf(response)?.(wire) : undefined;
  const content = decoder ? await undo(wire, decoder) : wire;
  // A gzipped file is often served with no label, and then sometimes compressed once more on its way.
  if (isGzip(content)) return { bytes: await undo(content, createGunzip(ZLIB_OPTIONS)), gzipped: content };
  return { bytes: content, gzipped: isGzip(wire) ? wire : null };
}
