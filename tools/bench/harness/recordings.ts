import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { at } from '@linepulse/base';
import { openFeed } from '@linepulse/formats/gtfs-realtime';
import { corpusPath } from '../../testing/corpus.ts';
import type { Body } from './inputs.ts';

/** The bodies of one of the corpus's recordings, each received at the time of its header. */
export function recordedBodies(recording: string): Body[] {
  const folder = corpusPath('recordings', recording);
  return readdirSync(folder)
    .map((name) => gunzipSync(readFileSync(join(folder, name))))
    .map((bytes) => ({ time: openFeed(bytes).headerTime ?? 0, bytes }))
    .sort((a, b) => a.time - b.time)
    .filter(({ time }, index, bodies) => index === 0 || time > at(bodies, index - 1).time);
}
