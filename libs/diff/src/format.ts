import type { FeedReview, Field } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import type { Diff, DiffOptions } from './diff.ts';
import type { DifferState } from './state.ts';

/** What a source makes of one body. */
export interface BodyReading<Message> {
  message: Message;
  /** The snapshot time, or the last time of receipt. */
  time: number;
  review?: FeedReview;
}

/** All that the inbox, the differ and the archive know of a feed format. */
export interface FeedFormat<Message extends { type: string }, Tables = object> {
  /** In the archive's manifests, and at the end of its files' names. */
  name: string;
  extension: string;
  /** The `type` of its messages, and their other fields, which give their codec for the inbox and the journal. */
  type: Message['type'];
  fields: { [Name in Exclude<keyof Message, 'type'>]: Field<Message[Name], unknown> };
  /** Whether a body holds the whole feed at its time, so that one no newer than the last adds nothing. */
  isSnapshot: boolean;
  /** The share of the feed's entities that one message goes through. It sizes the differ's journal. */
  shareOfEntities: number;
  /** Reads one feed's bodies, in order, as the archive keeps them. `timeZone` is for a network with no timetable. */
  archiveReader(
    timeZone: string | null,
  ): (body: { gzipped: Buffer; time: number }, timetables: readonly Timetable[]) => BodyReading<Message>;
  /** A message without vehicles needs no timetable for its diff. */
  hasVehicles(message: Message): boolean;
  /** What its diff remembers besides the differ's own tables. */
  newTables(): Tables;
  diff(state: DifferState & Tables, message: Message, options: DiffOptions): Diff[];
  /** What is still to be published when a feed ends. */
  finish(state: DifferState & Tables, options: DiffOptions): Diff[];
}
