import type { DelayWindow, Punctuality } from '@linepulse/api/answers';
import { allOf, derived } from '../api/outcome.ts';
import { useLineList, useList } from '../api/queries.ts';
import { countOf, formatCount, formatDelay } from '../format/quantities.ts';
import { search } from '../format/search.ts';
import { useDateRange } from '../history/date-range.ts';
import { DateRangePicker } from '../history/date-range-picker.tsx';
import { COUNTS, LIVE_DELAY, lackOf } from '../history/meanings.ts';
import { Lack, PUNCTUALITY_FIELDS, punctualityColumns } from '../history/punctuality-columns.tsx';
import { knownLines, type NamedLine } from '../live/lists.ts';
import { useLiveNetwork } from '../live/use-live.ts';
import { useText } from '../shell/urls.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { showDelay } from '../ui/delay.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';

type Row = NamedLine & { observed: Punctuality | undefined; live: DelayWindow | undefined };

/** Every line that the timetable, the feeds or the figures name, and the network's own row. */
function useRows(text: string) {
  const { times, dates } = useDateRange();
  const liveNetwork = useLiveNetwork();
  const answers = allOf(
    useLineList(),
    useList<Punctuality>('punctuality', { by: 'line', ...dates }, { refresh: 'seldom' }),
    useList<Punctuality>('punctuality', { by: 'network', ...dates }, { refresh: 'seldom' }),
    useList<DelayWindow>('windows', { dimension: 'line', step: 'all', ...times }),
  );
  return derived(answers, ([timetabled, measured, [whole], windows]) => {
    const observed = new Map(measured.map((row) => [row.line, row]));
    const live = new Map(windows.map((row) => [row.id, row]));
    const named = [
      ...measured.flatMap(({ line, lineName }) => (line === null ? [] : { id: line, name: lineName ?? line })),
      ...windows.map(({ id, name }) => ({ id, name: name ?? id })),
      ...timetabled,
    ];
    const lines = knownLines(new Map(named.map((line) => [line.id, line])), liveNetwork);
    const found = search(lines, text, ({ name, longName }) => [name, longName ?? null]);
    return {
      whole,
      rows: found.map((line): Row => ({ ...line, observed: observed.get(line.id), live: live.get(line.id) })),
    };
  });
}

const csvRow = ({ id, name, observed, live }: Row) => ({
  line: id,
  lineName: name,
  ...fieldsOf<Partial<Punctuality>>([observed ?? {}], ...PUNCTUALITY_FIELDS, 'tripsCancelled')[0],
  liveMeanDelay: live?.mean,
  liveP90Delay: live?.p90,
});

export default function LinesPage() {
  const [text, setText] = useText('q');
  return (
    <Page title="Lines" note="Choose one for its delays, headways and trips." actions={<DateRangePicker />}>
      <DataCard
        title="Punctuality by line"
        counts={`${COUNTS.timepoints} ${COUNTS.onTime} ${COUNTS.seen} ${COUNTS.live}`}
        query={useRows(text)}
        csv={({ rows }) => rows.map(csvRow)}
        actions={
          <input
            type="search"
            aria-label="Find a line"
            placeholder="Find a line"
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        }
      >
        {({ rows, whole }) =>
          rows.length > 0 ? (
            <LinesTable rows={rows} whole={whole} />
          ) : (
            <Empty title={text ? 'No line has that name' : 'No timetable or feed has named a line'} />
          )
        }
      </DataCard>
    </Page>
  );
}

function LinesTable({ rows, whole }: { rows: Row[]; whole: Punctuality | undefined }) {
  const { chosen } = useDateRange();
  const isMeasured = whole?.status === 'measured';
  const columns: Column<Row>[] = [
    {
      title: 'Line',
      className: 'name',
      cell: ({ id, name, observed }) => (
        <>
          <LineLink id={id} name={name} parameters={chosen} />
          {isMeasured && <Lack row={observed} />}
        </>
      ),
      sortBy: ({ name }) => name,
    },
    ...punctualityColumns<Row>(({ observed }) => observed).filter(() => isMeasured),
    figureColumn('Cancelled', ({ observed }) => observed?.tripsCancelled, formatCount, 'number optional'),
    figureColumn(LIVE_DELAY, ({ live }) => live?.mean, showDelay, isMeasured ? 'number optional' : 'number'),
    figureColumn('Live P90', ({ live }) => live?.p90, formatDelay, 'number optional'),
  ];
  return (
    <>
      {!isMeasured && (
        <p className="notice" data-state="empty">
          There are no observed figures. {lackOf(whole)}.
        </p>
      )}
      <p className="muted">{countOf(rows.length, 'line')}</p>
      <Table columns={columns} rows={rows} keyOf={({ id }) => id} />
    </>
  );
}
