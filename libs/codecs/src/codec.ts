import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

/** How a value lies in a Redis stream or list. */
export interface Codec<Value> {
  encode(value: Value): Buffer;
  decode(bytes: Buffer): Value;
}

export const plainJson = <Value>(): Codec<Value> => ({
  encode: (value) => Buffer.from(JSON.stringify(value)),
  decode: (bytes) => JSON.parse(bytes.toString()),
});

/** For what stays in Redis for minutes. What is read at once and then deleted is not worth it. */
export const deflated = <Value>({ encode, decode }: Codec<Value>): Codec<Value> => ({
  encode: (value) => deflateRawSync(encode(value), { level: constants.Z_BEST_SPEED }),
  decode: (bytes) => decode(inflateRawSync(bytes)),
});

export const deflatedJson = <Value>(): Codec<Value> => deflated(plainJson());
