import type { DelayWindow } from '@linepulse/api/answers';
import { useList } from '../api/queries.ts';
import { DelayTrend } from '../charts/delay-trend.tsx';
import { CsvLink } from '../ui/csv-link.tsx';
import { Card } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { useDateRange } from './date-range.ts';

export interface Subject {
  dimension: 'line' | 'station';
  id: string;
}

export function DelayCard({ dimension, id }: Subject) {
  const { times, stepSeconds } = useDateRange();
  const parameters = { dimension, id, ...times, step: stepSeconds };
  return (
    <Card
      title="Delay over time"
      note={
        dimension === 'line'
          ? 'Of its running trips, as the feed predicted.'
          : 'Of trips on their way here, as the feed predicted.'
      }
      actions={<CsvLink of="delays" path="windows" parameters={parameters} />}
    >
      <Loaded query={useList<DelayWindow>('windows', parameters)}>
        {(windows) => <DelayTrend windows={windows} stepSeconds={stepSeconds} />}
      </Loaded>
    </Card>
  );
}
