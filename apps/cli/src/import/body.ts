import type { BodyRecord } from '@linepulse/pipeline';
import type { Place } from './finding/places.ts';

/** Something that a feed once gave, and that its source would have accepted. Only our own archive names timetables. */
export interface Body extends Pick<BodyRecord, 'format' | 'time' | 'receivedAtMs'> {
  timetableIds?: string[];
  place: Place;
}

export interface ImportedFeed {
  id: string;
  /** In order of time. */
  bodies: Body[];
}
