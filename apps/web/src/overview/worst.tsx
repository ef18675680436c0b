import type { DelayWindow } from '@linepulse/api/answers';
import { HOUR, isoTime } from '@linepulse/model';
import { Link } from 'wouter';
import { useList } from '../api/queries.ts';
import { formatCount, formatDelay } from '../format/quantities.ts';
import { useLatestTime } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { Delay } from '../ui/delay.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Card, Empty, Loaded } from '../ui/page.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { rankByDelay } from './ranking.ts';

const SHOWN = 7;

export function Worst({ dimension }: { dimension: 'line' | 'station' }) {
  const urlOf = useViewUrl();
  const moving = { from: isoTime(useLatestTime() - HOUR) };
  const query = useList<DelayWindow>('windows', { dimension, step: 'all' }, { moving });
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
    { title: 'P90', className: 'number', cell: ({ p90 }) => formatDelay(p90) },
    { title: 'Mean', className: 'number', cell: ({ mean }) => <Delay seconds={mean} /> },
  ];
  return (
    <Card
      title={`Most delayed ${dimension}s`}
      note={`In the last hour, of those with ${formatCount(leastSamples)} samples or more.`}
    >
      <Loaded query={query}>
        {() =>
          ranked.length > 0 ? (
            <Table columns={columns} rows={ranked.slice(0, SHOWN)} keyOf={({ id }) => id} />
          ) : (
            <Empty title="Too few samples to rank">
              Each snapshot adds one for every running trip with a known delay.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
