import { at } from '@linepulse/base';
import type { Config } from '@linepulse/config';

const ORIGIN_NOTES = {
  live: [],
  replay: ['This is a replay of recorded data.'],
  stored: ['This is the stored history. No feed is read, and nothing is deleted.'],
  simulated: ['This city is SIMULATED. For a real one, add --feed URL --gtfs URL, or --preset helsinki.'],
};

/** Where to look, for the person who has just typed `up`. */
export function welcome(
  { networks }: Config,
  { url, queuesUrl }: { url: string; queuesUrl: string },
  dataDir: string,
): string {
  const { id, origin } = at(networks, 0);
  return [
    '',
    `Linepulse is running at ${url}`,
    ...ORIGIN_NOTES[origin],
    '',
    `  Map and dashboard  ${url}/`,
    `  Delays             ${url}/api/v1/networks/${id}/windows?dimension=line`,
    `  Feeds              ${url}/api/v1/networks/${id}/feeds`,
    `  Queues             ${queuesUrl}`,
    `  Data               ${dataDir}`,
    '',
    'Press Ctrl-C to stop.\n\n',
  ].join('\n');
}
