import { existsSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { InputError } from '@linepulse/model';
import type { Logger } from '@linepulse/telemetry';
import type { Recording } from './recording.ts';
import { snapshotRecording } from './snapshot-files.ts';

/** Each path is one feed, named after it. */
export function openRecordings(paths: readonly string[], log: Logger): Recording[] {
  const feeds = new Set<string>();
  return paths.map((path) => {
    if (!existsSync(path)) throw new InputError('missing-recording', `${path} does not exist.`, 'Check the path.');
    const name =
      parse(resolve(path))
        .name.replace(/[^\w-]+/g, '-')
        .slice(0, 48) || 'feed';
    let feed = name;
    for (let number = 2; feeds.has(feed); number++) feed = `${name}-${number}`;
    feeds.add(feed);
    return snapshotRecording(feed, path, log);
  });
}
