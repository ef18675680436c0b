/** A stretch of one feed's time: a window, or a roll-up of windows. */
export interface Span {
  feed: string;
  start: number;
  seconds: number;
}

/**
 * Picks the fewest spans that hold each sample once, in order of start. A roll-up is used where it ends by `to` and
 * lies within one row.
 *
 * @param rowOf gives the start of the row that an instant falls in
 */
export function chooseSpans<Each extends Span & { tier: string }>(
  spans: readonly Each[],
  to: number,
  rowOf: (time: number) => number,
): Each[] {
  const fits = ({ tier, start, seconds }: Each) =>
    tier === 'window' || (start + seconds <= to && rowOf(start) === rowOf(start + seconds - 1));
  const coveredUntil = new Map<string, number>();
  return spans
    .filter(fits)
    .sort((a, b) => a.start - b.start || b.seconds - a.seconds)
    .filter(({ feed, tier, start, seconds }) => {
      if (start < (coveredUntil.get(feed) ?? start)) return false;
      // Two windows overlap only where the length was changed, and then they hold different samples.
      coveredUntil.set(feed, tier === 'window' ? start + 1 : start + seconds);
      return true;
    });
}
