import type { TripNotRun } from '@linepulse/api/answers';
import { useList } from '../api/queries.ts';
import { asWords, countOf } from '../format/quantities.ts';
import { formatDate, formatTime, secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { DataCard } from '../ui/data-card.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { useFilters } from './filters.tsx';

export function NotRunCard() {
  const { timeZone } = useNetwork();
  const filters = useFilters();
  const columns: Column<TripNotRun>[] = [
    {
      title: 'Line',
      className: 'name',
      sortBy: ({ lineName }) => lineName,
      cell: ({ line, lineName }) =>
        line !== null && <LineLink id={line} name={lineName} parameters={{ from: filters.from, to: filters.to }} />,
    },
    {
      title: 'Planned start',
      className: 'number',
      cell: ({ plannedStart, serviceDate }) =>
        plannedStart ? formatTime(secondsOf(plannedStart), timeZone, 'dayAndMinute') : formatDate(serviceDate),
    },
    { title: 'Reason', className: 'number', sortBy: ({ reason }) => reason, cell: ({ reason }) => asWords(reason) },
  ];
  return (
    <DataCard
      title="Trips that did not run"
      counts="Planned trips that a feed cancelled, or that none named while the line was watched. The latest come first."
      query={useList<TripNotRun>('trips-not-run', filters, { refresh: 'seldom' })}
      csv={(trips) => trips.toReversed()}
    >
      {(trips) =>
        trips.length > 0 ? (
          <>
            <strong>{countOf(trips.length, 'trip')}</strong>
            <Table
              name="trips"
              columns={columns}
              rows={trips.toReversed()}
              keyOf={(trip) => JSON.stringify(trip)}
              pageSize={8}
            />
          </>
        ) : (
          <Empty title="None is known">Only time in which a feed was watched can show one.</Empty>
        )
      }
    </DataCard>
  );
}
