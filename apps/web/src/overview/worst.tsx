import type { DelayWindow } from '@linepulse/api/answers';
import { Link } from 'wouter';
import { derived } from '../api/outcome.ts';
import { useList } from '../api/queries.ts';
import { formatCount, formatDelay } from '../format/quantities.ts';
import { formatTime, secondsOf } from '../format/time.ts';
import { LIVE_DELAY } from '../history/meanings.ts';
import { useNetwork } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Delay } from '../ui/delay.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { rankByDelay } from './ranking.ts';

const SHOWN = 7;

export function Worst({ dimension }: { dimension: 'line' | 'station' }) {
  const urlOf = useViewUrl();
  const { timeZone } = useNetwork();
  // Without a range, the API gives its latest hour.
  const query = useList<DelayWindow>('windows', { dimension, step: 'all' });
  const start = query.data?.[0]?.start;
  const hour = start ? `the hour from ${formatTime(secondsOf(start), timeZone, 'dayAndMinute')}` : 'the latest hour';
  const { ranked, leastSamples } = rankByDelay(query.data ?? []);
  const columns: Column<DelayWindow>[] = [
    {
      title: dimension === 'line' ? 'Line' : 'Station',
      className: 'name',
      cell: ({ id, name }) =>
        dimension === 'line' ? (
          <LineLink id={id} name={name} />
        ) : (
          <Link href={urlOf('station', { id })} className="row">
            <span className="truncated">{name ?? id}</span>
          </Link>
        ),
    },
    { title: 'Samples', className: 'number optional', cell: ({ count }) => formatCount(count) },
    { title: 'Live P90', className: 'number', cell: ({ p90 }) => formatDelay(p90) },
    { title: LIVE_DELAY, className: 'number', cell: ({ mean }) => <Delay seconds={mean} /> },
  ];
  return (
    <DataCard
      title={`Most delayed ${dimension}s`}
      counts={`By mean live delay in ${hour}, of those with ${formatCount(leastSamples)} samples or more.`}
      query={derived(query, () => ranked.slice(0, SHOWN))}
      csv={(rows) => fieldsOf(rows, 'start', 'id', 'name', 'count', 'mean', 'p90')}
    >
      {(rows) =>
        rows.length > 0 ? (
          <Table columns={columns} rows={rows} keyOf={({ id }) => id} name={dimension} />
        ) : (
          <Empty title="Too few samples to rank">
            Each snapshot adds one for every running trip with a known delay.
          </Empty>
        )
      }
    </DataCard>
  );
}
