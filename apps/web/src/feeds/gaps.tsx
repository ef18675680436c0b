import type { Feed } from '@linepulse/api/answers';
import { formatDuration } from '../format/quantities.ts';
import { formatTime, secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { Table } from '../ui/table.tsx';

export function Gaps({ gaps }: Pick<Feed, 'gaps'>) {
  const { timeZone } = useNetwork();
  if (gaps.length === 0) return null;
  return (
    <Table
      rows={gaps}
      keyOf={({ from, to, code }) => [from, to, code].join()}
      pageSize={3}
      columns={[
        { title: 'Gap in the data', className: 'name', cell: ({ message }) => message },
        {
          title: 'From',
          className: 'number',
          cell: ({ from }) => formatTime(secondsOf(from), timeZone, 'dayAndMinute'),
        },
        {
          title: 'Length',
          className: 'number',
          cell: ({ from, to }) => (from === to ? 'One message' : formatDuration(secondsOf(to) - secondsOf(from))),
        },
      ]}
    />
  );
}
