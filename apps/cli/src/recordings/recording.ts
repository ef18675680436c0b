import type { BodyReading } from '@linepulse/diff';
import type { FeedMessage } from '@linepulse/formats';
import type { Timetable } from '@linepulse/timetable';

/** One thing that a feed's source once received. */
export interface Receipt {
  /** Orders the receipts of several feeds, and paces them. */
  timeMs: number;
  receivedAtMs: number;
  /** The timetables that were in use at the time, where the recording knows them. */
  timetableIds?: string[];
  /** The bytes of a snapshot, as they came or gzipped. */
  body?(): Buffer;
  /** Does what the source did with it. */
  read(timetables: readonly Timetable[]): BodyReading<FeedMessage>;
}

/** One feed's past, in order of time. */
export interface Recording {
  feed: string;
  receipts(): AsyncIterable<Receipt> | Iterable<Receipt>;
}
