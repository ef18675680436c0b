import type { RedisClient } from './connection.ts';
import { script } from './script.ts';

export interface StreamEntry {
  id: string;
  /** The values of the fields asked for, in that order. */
  values: Buffer[];
}

// KEYS: the stream.
// ARGV: the id to read after, the most entries, the bytes after which to stop, then the fields wanted (none for all).
const readAfter = script<[id: Buffer, ...values: Buffer[]][]>(`
local wanted = {}
for index = 4, #ARGV do wanted[ARGV[index]] = true end
local entries, after, bytes = {}, ARGV[1], 0
while #entries < tonumber(ARGV[2]) and bytes < tonumber(ARGV[3]) do
  local entry = redis.call('XRANGE', KEYS[1], '(' .. after, '+', 'COUNT', 1)[1]
  if not entry then break end
  local kept = { entry[1] }
  for index = 1, #entry[2], 2 do
    local value = entry[2][index + 1]
    bytes = bytes + #value
    if #ARGV < 4 or wanted[entry[2][index]] then kept[#kept + 1] = value end
  end
  entries[#entries + 1] = kept
  after = entry[1]
end
return entries`);

export interface ReadLimits {
  maxEntries?: number;
  maxBytes?: number;
  /** In the order in which entries hold them. Left out, all. */
  fields?: string[];
}

/** The entries after a cursor, in a bounded step: at least one if there is any. */
export async function readStream(
  redis: RedisClient,
  key: string,
  after: string | null,
  { maxEntries = 100, maxBytes = 4 * 2 ** 20, fields = [] }: ReadLimits = {},
): Promise<StreamEntry[]> {
  const entries = await readAfter(redis, [key], [after ?? '0', maxEntries, maxBytes, ...fields]);
  return entries.map(([id, ...values]) => ({ id: id.toString(), values }));
}

export type XrangeEntry = [id: Buffer, fields: Buffer[]];

export const entryOf = ([id, fields]: XrangeEntry): StreamEntry => ({
  id: id.toString(),
  values: fields.filter((_, index) => index % 2 === 1),
});

export const sizeOf = (values: readonly Uint8Array[]): number => values.reduce((sum, { length }) => sum + length, 0);

export function compareEntryIds(a: string, b: string): number {
  const [aMs = 0, aNumber = 0] = a.split('-').map(Number);
  const [bMs = 0, bNumber = 0] = b.split('-').map(Number);
  return aMs - bMs || aNumber - bNumber;
}
