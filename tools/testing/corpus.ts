import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const corpus = resolve(checkout, process.env.LINEPULSE_CORPUS ?? '../shared/corpus');

/** Real agency data is not ours to ship, so its tests use `describe.skipIf(corpusIsAbsent)`. */
export const corpusIsAbsent = !existsSync(corpus);

export const corpusPath = (...parts: string[]): string => join(corpus, ...parts);

export function parseJsonLines<Row = Record<string, unknown>>(text: string): Row[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export function expectedRows<Row = Record<string, unknown>>(name: string): Row[] {
  return parseJsonLines(gunzipSync(readFileSync(corpusPath('expected', `${name}.ndjson.gz`))).toString());
}

/** The path of every GTFS-Realtime body, from snapshots and recordings alike. */
export function corpusFeeds(): string[] {
  return ['snapshots', 'recordings']
    .flatMap((folder) => readdirSync(corpusPath(folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.zip'))
    .map((entry) => join(entry.parentPath, entry.name));
}
