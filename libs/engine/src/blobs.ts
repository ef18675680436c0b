import { randomUUID } from 'node:crypto';
import type { Commit } from './commit.ts';
import type { RedisClient } from './connection.ts';

// A script copies and hashes every byte that passes through it, and a stream entry passes through several.
// So a large value lies under a key of its own, and its entry has the key in its place.

const LARGE_BYTES = 128 * 1024;

/** Two values of a stream entry: the bytes and nothing, or else nothing and their key. */
export type Wrapped = [bytes: Buffer | '', blob: string];

export function wrap(commit: Commit, keyStem: string, bytes: Buffer): Wrapped {
  if (bytes.length < LARGE_BYTES) return [bytes, ''];
  const key = keyStem + randomUUID();
  commit.attach(key, bytes);
  return ['', key];
}

/** Null if the entry has been consumed since it was read. */
export const unwrap = async (redis: RedisClient, bytes: Buffer, blob: string): Promise<Buffer | null> =>
  blob ? redis.getBuffer(blob) : bytes;

/** For the commit that deletes the entry. */
export function discard(commit: Commit, blob: string): void {
  if (blob) commit.add('DEL', blob);
}
