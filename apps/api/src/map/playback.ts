import { getOrCreate } from '@linepulse/base';
import { floorTo } from '@linepulse/model';
import type { Position } from '@linepulse/statistics/positions';
import { z } from 'zod';
import { number, text } from '../http/fields.ts';

export const playbackTrackSchema = z
  .object({
    feed: z.string(),
    vehicle: z.string(),
    line: text,
    tripKey: text,
    seconds: z.array(z.number()).describe('After `from`. The other lists have a value for each of these.'),
    lat: z.array(z.number()),
    lon: z.array(z.number()),
    speed: z.array(number),
    bearing: z.array(number),
    delay: z.array(number),
  })
  .meta({ id: 'PlaybackTrack', description: 'One vehicle on one trip.' });

type Track = z.output<typeof playbackTrackSchema>;

/** Keeps each vehicle's first position in every step. Steps are aligned to the epoch, so ranges fit together. */
export async function thinToTracks(pages: AsyncIterable<Position[]>, from: number, stepSeconds: number) {
  const tracks: Track[] = [];
  const feeds = new Map<string, Map<string, { step: number; track: Track }>>();
  for await (const page of pages) {
    for (const position of page) {
      const vehicles = getOrCreate(feeds, position.feed, () => new Map());
      const known = vehicles.get(position.vehicle);
      const step = floorTo(position.time, stepSeconds);
      if (known?.step === step) continue;
      const goesOn = known?.track.tripKey === position.tripKey && known.track.line === position.line;
      const track = goesOn ? known.track : startTrack(position);
      if (!goesOn) tracks.push(track);
      vehicles.set(position.vehicle, { step, track });
      track.seconds.push(position.time - from);
      track.lat.push(toMetre(position.lat));
      track.lon.push(toMetre(position.lon));
      for (const field of ['speed', 'bearing', 'delay'] as const) track[field].push(position[field]);
    }
  }
  return tracks;
}

const toMetre = (degrees: number): number => Math.round(degrees * 1e5) / 1e5;

function startTrack({ feed, vehicle, line, tripKey }: Position): Track {
  return { feed, vehicle, line, tripKey, seconds: [], lat: [], lon: [], speed: [], bearing: [], delay: [] };
}
