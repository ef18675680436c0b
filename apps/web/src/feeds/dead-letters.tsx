import type { DeadLetter } from '@linepulse/api/answers';
import { useList } from '../api/queries.ts';
import { asWords } from '../format/quantities.ts';
import { formatTime, secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';

export function DeadLetters({ feed }: { feed: string }) {
  const { timeZone } = useNetwork();
  const columns: Column<DeadLetter>[] = [
    {
      title: 'Dead letter: left out of its snapshot',
      className: 'name',
      cell: ({ entity, id, reason, detail }) => (
        <>
          {asWords(entity)} <code>{id}</code>
          <div className="muted">{detail || asWords(reason)}</div>
        </>
      ),
    },
    {
      title: 'First seen',
      className: 'number',
      cell: ({ time }) => formatTime(secondsOf(time), timeZone, 'dayAndMinute'),
    },
  ];
  const keyOf = ({ time, entity, reason, id }: DeadLetter) => [time, entity, reason, id].join();
  return (
    <Loaded query={useList<DeadLetter>('dead-letters', { feed })}>
      {(letters) => <Table columns={columns} rows={letters} keyOf={keyOf} pageSize={3} />}
    </Loaded>
  );
}
