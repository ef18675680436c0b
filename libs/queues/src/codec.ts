import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

/** How a value lies in a Redis stream or list. */
export interface Codec<Value> {
  encode(value: Value): Buffer;
  decode(bytes: Buffer): Value;
}

/** For what is read at once and then deleted. */
export const plainJson = <Value>(): Codec<Value> => ({
  encode: (value) => Buffer.from(JSON.stringify(value)),
  decode: (bytes) => JSON.parse(bytes.toString()),
});

/** For what stays in Redis for minutes. */
export const deflatedJson = <Value>(): Codec<Value> => ({
  encode: (value) => deflateRawSync(JSON.stringify(value), { level: constants.Z_BEST_SPEED }),
  decode: (bytes) => JSON.parse(inflateRawSync(bytes).toString()),
});
