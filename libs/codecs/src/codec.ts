import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** How a value lies in a Redis stream or list. */
export interface Codec<Value> {
  encode(value: Value): Buffer;
  decode(bytes: Buffer): Value;
}

export const plainJson = <Value>(): Codec<Value> => ({
  encode: (value) => Buffer.from(JSON.stringify(value)),
  decode: (bytes) => JSON.parse(bytes.toString()),
});

/** As tight as the fastest deflate, in less than half its time. */
const QUICK = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

/** For what stays in Redis for minutes. What is read at once and then deleted is not worth it. */
export const compressed = <Value>({ encode, decode }: Codec<Value>): Codec<Value> => ({
  encode: (value) => brotliCompressSync(encode(value), QUICK),
  decode: (bytes) => decode(brotliDecompressSync(bytes)),
});

export const compressedJson = <Value>(): Codec<Value> => compressed(plainJson());
