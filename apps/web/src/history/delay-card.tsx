import type { DelayWindow } from '@linepulse/api/answers';
import { DelayTrend } from '../charts/delay-trend.tsx';
import { ListCard } from '../ui/list-card.tsx';
import { useDateRange } from './date-range.tsx';

export interface Subject {
  dimension: 'line' | 'station';
  id: string;
}

export function DelayCard({ dimension, id }: Subject) {
  const { times, stepSeconds } = useDateRange();
  const parameters = { dimension, id, ...times, step: stepSeconds };
  return (
    <ListCard<DelayWindow>
      title="Delay over time"
      note={
        dimension === 'line'
          ? 'Of its running trips, as the feed predicted.'
          : 'Of trips on their way here, as the feed predicted.'
      }
      path="windows"
      parameters={parameters}
    >
      {(windows) => <DelayTrend windows={windows} stepSeconds={stepSeconds} />}
    </ListCard>
  );
}
