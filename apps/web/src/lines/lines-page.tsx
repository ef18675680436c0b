import type { DelayWindow, Punctuality } from '@linepulse/api/answers';
import { useState } from 'react';
import { useLines, useList } from '../api/queries.ts';
import { countOf, formatCount, formatDelay } from '../format/quantities.ts';
import { search } from '../format/search.ts';
import { DateRangePicker, useDateRange } from '../history/date-range.tsx';
import { punctualityColumns } from '../history/punctuality-columns.tsx';
import { knownLines, type NamedLine } from '../live/lists.ts';
import { useLiveNetwork } from '../live/use-live.ts';
import { showDelay } from '../ui/delay.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { CsvLink } from '../ui/list-card.tsx';
import { Card, Empty, Loaded, Page } from '../ui/page.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';

export default function LinesPage() {
  const [text, setText] = useState('');
  const { times, dates, chosen } = useDateRange();
  const windows = useList<DelayWindow>('windows', { dimension: 'line', step: 'all', ...times });
  const byLine = { by: 'line', ...dates };
  const measured = useList<Punctuality>('punctuality', byLine, { refresh: 'seldom' });
  const punctuality = new Map(measured.data?.map((row) => [row.line, row]));
  const delays = new Map(windows.data?.map((row) => [row.id, row]));

  const known = knownLines(useLines(), useLiveNetwork());
  const ids = new Set(known.map(({ id }) => id));
  const past = [...delays.values()].flatMap(({ id, name }): NamedLine[] =>
    ids.has(id) ? [] : [{ id, name: name ?? id }],
  );
  const lines = search([...known, ...past], text, ({ name, longName }) => [name, longName ?? null]);

  const columns: Column<NamedLine>[] = [
    {
      title: 'Line',
      className: 'name',
      cell: ({ id, name }) => <LineLink id={id} name={name} parameters={chosen} />,
      sortBy: ({ name }) => name,
    },
    ...punctualityColumns<NamedLine>(({ id }) => punctuality.get(id)),
    figureColumn('Cancelled', ({ id }) => punctuality.get(id)?.tripsCancelled, formatCount, 'number optional'),
    figureColumn('P90', ({ id }) => delays.get(id)?.p90, formatDelay, 'number optional'),
    figureColumn('Mean delay', ({ id }) => delays.get(id)?.mean, showDelay),
  ];
  return (
    <Page title="Lines" note="Choose one for its delays, headways and trips." actions={<DateRangePicker />}>
      <Card
        title={countOf(lines.length, 'line')}
        note="On time is from 1 min early to 5 min late. Seen is the share of planned stop visits that were observed."
        actions={
          <>
            <input
              type="search"
              aria-label="Find a line"
              placeholder="Find a line"
              value={text}
              onChange={({ target }) => setText(target.value)}
            />
            <CsvLink of="punctuality" path="punctuality" parameters={byLine} />
          </>
        }
      >
        <Loaded query={measured}>
          {() =>
            lines.length > 0 ? (
              <Table columns={columns} rows={lines} keyOf={({ id }) => id} />
            ) : (
              <Empty title="No lines found" />
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
