import type { DelayWindow } from '@linepulse/api/answers';
import { allOf } from '../api/outcome.ts';
import { useList } from '../api/queries.ts';
import { DelayTrend } from '../charts/delay-trend.tsx';
import { formatCount, formatDelay } from '../format/quantities.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Facts } from '../ui/page.tsx';
import { useDateRange } from './date-range.ts';
import { COUNTS, LIVE_DELAY } from './meanings.ts';

export interface Subject {
  dimension: 'line' | 'station';
  id: string;
}

export function DelayCard({ dimension, id }: Subject) {
  const { times, stepSeconds } = useDateRange();
  const useWindows = (step: number | 'all') => useList<DelayWindow>('windows', { dimension, id, ...times, step });
  const rowsOf = (windows: DelayWindow[], step: number | 'all') =>
    fieldsOf(windows, 'start', 'id', 'name', 'count', 'mean', 'p50', 'p90', 'partial').map((row) => ({ step, ...row }));
  return (
    <DataCard
      title={LIVE_DELAY}
      counts={`${COUNTS.live} This counts ${dimension === 'line' ? 'the line’s trips' : 'trips on their way here'}.`}
      query={allOf(useWindows('all'), useWindows(stepSeconds))}
      csv={([whole, windows]) => [...rowsOf(whole, 'all'), ...rowsOf(windows, stepSeconds)]}
    >
      {([[whole], windows]) => (
        <>
          {whole && (
            <Facts
              facts={{
                Mean: formatDelay(whole.mean),
                Median: formatDelay(whole.p50),
                P90: formatDelay(whole.p90),
                Samples: formatCount(whole.count),
              }}
            />
          )}
          <DelayTrend windows={windows} stepSeconds={stepSeconds} />
        </>
      )}
    </DataCard>
  );
}
