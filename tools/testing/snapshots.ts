import { openFeed, readSnapshot, type SnapshotReading } from '@linepulse/formats/gtfs-realtime';
import type { Timetable } from '@linepulse/timetable';
import { type FeedSpec, feedBody } from './feeds.ts';

/** The instant of `HH:MM` or `HH:MM:SS` in UTC, on a day in March 2027. */
export const march = (clock: string, day = 10): number =>
  Date.parse(`2027-03-${String(day).padStart(2, '0')}T${clock}Z`) / 1000;

/** Encodes a feed and reads it back at its header time. */
export const readFeed = (spec: FeedSpec & { time: number }, ...timetables: Timetable[]): SnapshotReading =>
  readSnapshot(openFeed(feedBody(spec)), spec.time, timetables);
