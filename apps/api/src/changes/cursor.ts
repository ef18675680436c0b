import type { Position } from '../live/mirror.ts';

/** How far a client has come. */
export interface Cursor {
  /** It has had everything up to here, including the updates that have no change of their own on the stream. */
  settled: Position;
  /** It has also had the stream's changes up to this place inside a later entry. */
  reached?: { entry: string; offset: number };
}

/** Goes with the current state while it is being sent. Half a state cannot be resumed, so this leads to a reset. */
export const NO_CURSOR = 'start';

const FORM = /^(\d{1,15}-\d{1,15})\.(\w{1,7})\.(\d{1,12})(?:\.(\d{1,15}-\d{1,15})\.(\d{1,9}))?$/;

export function cursorText({ settled: { entry, namesVersion, alertsTime }, reached }: Cursor): string {
  const settled = `${entry}.${namesVersion}.${Math.floor(alertsTime)}`;
  return reached ? `${settled}.${reached.entry}.${reached.offset}` : settled;
}

export function parseCursor(text: string): Cursor | null {
  const [, entry, namesVersion = '', alertsTime, reachedEntry, offset] = FORM.exec(text) ?? [];
  if (entry === undefined) return null;
  const settled = { entry, namesVersion, alertsTime: Number(alertsTime) };
  return reachedEntry ? { settled, reached: { entry: reachedEntry, offset: Number(offset) } } : { settled };
}
