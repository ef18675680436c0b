import { getOrCreate } from '@linepulse/base';
import type { NetworkKeys } from './keys.ts';

/** A window of one feed whose samples are still in Redis. */
export interface PendingWindow {
  feed: string;
  start: number;
  /** When a shard last added to it, and at which entry: `<ms> <entry id> <shard>`. */
  touched: string;
  touchedAtMs: number;
  /** The change entry that closed it. Its samples are whole once every shard has read that far. */
  closedAt: string | null;
  /** Whether the database has it as it stands. */
  isStored: boolean;
  /** How many snapshots it had when it was last stored. */
  storedSnapshots: number;
}

export const MARKS = ['touched', 'closed', 'stored'] as const;
type WindowName = Pick<PendingWindow, 'feed' | 'start'>;

// Each mark is a field of its own, since shards and the writer set them without knowing of one another.
export const marksKey = (keys: NetworkKeys): string => keys.named('windows');
export const markField = ({ feed, start }: WindowName, mark: (typeof MARKS)[number]): string =>
  `${mark} ${start} ${feed}`;
export const samplesKey = (keys: NetworkKeys, { feed, start }: WindowName): string =>
  keys.named(`samples:${feed}:${start}`);

/** Oldest first. */
export function parseMarks(fields: Record<string, string>): PendingWindow[] {
  const windows = new Map<string, Record<string, string>>();
  for (const [field, value] of Object.entries(fields)) {
    const [mark = '', ...name] = field.split(' ');
    getOrCreate(windows, name.join(' '), (): Record<string, string> => ({}))[mark] = value;
  }
  return [...windows]
    .map(([name, { touched = '0', closed = null, stored = '0' }]) => {
      const [start, feed = ''] = name.split(' ');
      return {
        feed,
        start: Number(start),
        touched,
        touchedAtMs: Number.parseInt(touched, 10),
        closedAt: closed,
        isStored: stored.endsWith(` ${touched}`),
        storedSnapshots: Number.parseInt(stored, 10),
      };
    })
    .sort((a, b) => a.start - b.start);
}
