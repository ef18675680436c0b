import { getOrCreate } from '@linepulse/base';
import { floorTo } from '@linepulse/model';
import { FIX, FIX_NAMES, type Position } from '@linepulse/statistics/positions';
import { z } from 'zod';
import { text, toMetre } from '../http/fields.ts';
import { shapeOf } from '../live/shapes.ts';

const fixShape = shapeOf(FIX);
type Lists = { [Name in keyof typeof FIX]: Position[Name][] };
type ListSchemas = { [Name in keyof Lists]: z.ZodType<Lists[Name], Lists[Name]> };
const forEachField = <Made extends Record<keyof Lists, unknown>>(make: (name: keyof Lists) => unknown) =>
  Object.fromEntries(FIX_NAMES.map((name) => [name, make(name)])) as Made;

export const playbackTrackSchema = z
  .object({
    feed: z.string(),
    vehicle: z.string(),
    line: text,
    tripKey: text,
    seconds: z.array(z.number()).describe('After `from`. The other lists have a value for each of these.'),
    ...forEachField<ListSchemas>((name) => z.array(fixShape[name])),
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
      const fix = { ...position, lat: toMetre(position.lat), lon: toMetre(position.lon) };
      for (const name of FIX_NAMES) (track[name] as unknown[]).push(fix[name]);
    }
  }
  return tracks;
}

function startTrack({ feed, vehicle, line, tripKey }: Position): Track {
  return { feed, vehicle, line, tripKey, seconds: [], ...forEachField<Lists>(() => []) };
}
