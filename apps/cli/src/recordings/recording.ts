import type { InboxMessage, SourceStatus } from '@linepulse/queues';
import type { Timetable } from '@linepulse/timetable';

/** One thing that a feed's source once received. */
export interface Receipt {
  /** Orders the receipts of several feeds, and paces them. */
  timeMs: number;
  receivedAtMs: number;
  /** The timetables that were in use at the time, where the recording knows them. */
  timetableIds?: string[];
  /** Does what the source did with it. Null if that gave the differ nothing. */
  read(timetables: readonly Timetable[]): { message: InboxMessage; status: Partial<SourceStatus> } | null;
}

/** One feed's past, in order of time. */
export interface Recording {
  feed: string;
  receipts(): AsyncIterable<Receipt> | Iterable<Receipt>;
}
