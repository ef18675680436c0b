import { UNKNOWN } from '../format/quantities.ts';

export const inPoints = (share: number) => `${(share * 100).toFixed(1)} pts`;

interface ChangeProps {
  by: number | null | undefined;
  /** Formats its size. */
  format?(size: number): string;
  /** Which way is for the better, if either is. */
  better?: 'more' | 'less';
}

/** From the period before. */
export function Change({ by, format = inPoints, better }: ChangeProps) {
  if (by === null || by === undefined) return UNKNOWN;
  const size = format(Math.abs(by));
  if (size === format(0)) return 'No change';
  return (
    <span className="change" data-tone={better && (by > 0 === (better === 'more') ? 'good' : 'bad')}>
      {by > 0 ? '+' : '−'}
      {size}
    </span>
  );
}
