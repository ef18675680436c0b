import type { Argument } from './script.ts';

// The client, the server and Lua together spend a microsecond on each argument of a script, and a commit can have
// tens of thousands. So its commands travel as MessagePack, which Lua reads in one call. The libraries for it write
// bytes as a type that Redis cannot read.

const ARRAY_OF_16_BITS = 0xdc;
const STRING_OF_32_BITS = 0xdb;
/** Lua unpacks a chunk at once, and has room for a few thousand values. */
const CHUNK = { commands: 1_000, bytes: 256 * 1024 };
const FIRST_BYTES = 512;
/** Lua hashes every byte of a string, and would do so twice for one in a chunk. */
const LARGE_BYTES = 4096;

/**
 * Redis commands as the arguments of a script. Most lie in chunks for `cmsgpack.unpack`, each as a list of strings. One
 * with a large value stands by itself: the number of its parts, then those.
 */
export class CommandList {
  readonly #closed: Argument[] = [];
  #bytes = Buffer.allocUnsafe(FIRST_BYTES);
  #length = 0;
  #commands = 0;

  add(name: string, key: string, args: readonly Argument[]): void {
    if (args.some((argument) => typeof argument === 'object' && argument.length >= LARGE_BYTES)) {
      this.#closeChunk();
      this.#closed.push(2 + args.length, name, key, ...args);
      return;
    }
    if (this.#commands === CHUNK.commands || this.#length > CHUNK.bytes) this.#closeChunk();
    this.#commands++;
    this.#reserve(3);
    this.#bytes[this.#length] = ARRAY_OF_16_BITS;
    this.#length = this.#bytes.writeUInt16BE(2 + args.length, this.#length + 1);
    this.#put(name);
    this.#put(key);
    for (const argument of args) this.#put(typeof argument === 'number' ? String(argument) : argument);
  }

  toArguments(): Argument[] {
    this.#closeChunk();
    return this.#closed;
  }

  #put(value: string | Buffer): void {
    const isText = typeof value === 'string';
    this.#reserve(5 + (isText ? 3 : 1) * value.length);
    const start = this.#length + 5;
    const length = isText ? this.#bytes.write(value, start) : value.length;
    if (!isText) this.#bytes.set(value, start);
    this.#bytes[start - 5] = STRING_OF_32_BITS;
    this.#bytes.writeUInt32BE(length, start - 4);
    this.#length = start + length;
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(2 * this.#bytes.length + count);
    this.#bytes.copy(larger, 0, 0, this.#length);
    this.#bytes = larger;
  }

  /** The chunk is copied, so that the room which it has grown serves the next. */
  #closeChunk(): void {
    if (this.#length > 0) this.#closed.push(Buffer.from(this.#bytes.subarray(0, this.#length)));
    this.#length = this.#commands = 0;
  }
}
