import { existsSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { InputError } from '@linepulse/base';
import type { Logger } from '@linepulse/telemetry';
import { hfpRecording, isHfpFile } from './hfp-file.ts';
import type { Recording } from './recording.ts';
import { snapshotRecordings } from './snapshot-files.ts';

/** Watched, HFP moves a second at a time. Otherwise longer steps give the same rows sooner. */
const HFP_STEP_MS = { watched: 1_000, unwatched: 15_000 };
export type Pace = keyof typeof HFP_STEP_MS;

/** Feeds are named after their paths. */
export function openRecordings(paths: readonly string[], log: Logger, pace: Pace = 'unwatched'): Recording[] {
  const feeds = new Set<string>();
  const recordings = paths.flatMap((path) => {
    if (!existsSync(path)) throw new InputError('missing-recording', `${path} does not exist.`, 'Check the path.');
    const name =
      parse(resolve(path))
        .name.replace(/[^\w-]+/g, '-')
        .slice(0, 48) || 'feed';
    return isHfpFile(path) ? hfpRecording(name, path, HFP_STEP_MS[pace]) : snapshotRecordings(name, path, log);
  });
  return recordings.map((recording) => {
    let { feed } = recording;
    for (let number = 2; feeds.has(feed); number++) feed = `${recording.feed}-${number}`;
    feeds.add(feed);
    return { ...recording, feed };
  });
}
