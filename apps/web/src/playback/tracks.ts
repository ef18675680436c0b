import type { PlaybackTrack } from '@linepulse/api/answers';
import { at } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { entityKey } from '../live/live-network.ts';
import { bearingOf, project } from '../map/mercator.ts';
import type { Marker } from '../map/vehicles/marker.ts';

/** Over a longer silence a vehicle's way is not known: it waits, and then leaves the map. */
export const LONGEST_SILENCE_SECONDS = 2 * MINUTE;

function markerOf(track: PlaybackTrack, from: number, time: number): Marker | null {
  const index = track.seconds.findLastIndex((seconds) => from + seconds <= time);
  if (index < 0) return null;
  const reported = from + at(track.seconds, index);
  if (time - reported > LONGEST_SILENCE_SECONDS) return null;

  const untilNext = from + (track.seconds[index + 1] ?? Infinity) - reported;
  const pointAt = (point: number) => project(at(track.lon, point), at(track.lat, point));
  const start = pointAt(index);
  const end = untilNext <= LONGEST_SILENCE_SECONDS ? pointAt(index + 1) : start;
  const share = (time - reported) / untilNext;
  return {
    key: entityKey(track.feed, track.vehicle),
    x: start.x + (end.x - start.x) * share,
    y: start.y + (end.y - start.y) * share,
    bearing: track.bearing[index] ?? bearingOf(start, end),
    time: reported,
    vehicle: {
      id: track.vehicle,
      line: track.line,
      delay: track.delay[index] ?? null,
      speed: track.speed[index] ?? null,
    },
  };
}

/** Where the vehicles were at `time`. Tracks count their seconds from `from`, and come in the order they began. */
export function markersAt(tracks: readonly PlaybackTrack[], from: number, time: number): Marker[] {
  const markers = new Map<string, Marker>();
  for (const track of tracks) {
    const marker = markerOf(track, from, time);
    if (marker) markers.set(marker.key, marker);
  }
  return [...markers.values()];
}
