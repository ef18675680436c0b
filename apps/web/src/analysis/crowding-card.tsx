import type { Crowding } from '@linepulse/api/answers';
import { derived } from '../api/outcome.ts';
import { useList } from '../api/queries.ts';
import { formatCount, formatShare } from '../format/quantities.ts';
import { formatHour } from '../format/time.ts';
import { useChoice } from '../shell/urls.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';
import { Change } from './change.tsx';
import { useFilters } from './filters.tsx';

const GROUPS = [
  { value: 'line', label: 'Line' },
  { value: 'station', label: 'Stop' },
  { value: 'hour', label: 'Hour' },
] as const;

const FIGURES = ['visits', 'crowdedShare', 'crowdedShareChange', 'meanPercent'] as const;
const NAMES = { line: ['line', 'lineName'], station: ['station', 'stationName'], hour: ['hour'] } as const;

export function CrowdingCard() {
  const filters = useFilters();
  const [by, setBy] = useChoice('crowding', GROUPS, 'line');
  const query = useList<Crowding>('crowding', { ...filters, by, compare: 'previous' }, { refresh: 'seldom' });
  const nameOf = ({ line, lineName, station, stationName, hour }: Crowding) => {
    if (by === 'hour') return formatHour(hour ?? 0);
    if (by === 'station') return stationName ?? station;
    return line !== null && <LineLink id={line} name={lineName} parameters={{ from: filters.from, to: filters.to }} />;
  };
  const columns: Column<Crowding>[] = [
    { title: GROUPS.find(({ value }) => value === by)?.label ?? '', className: 'name', cell: nameOf },
    figureColumn('Crowded', (row) => row.crowdedShare, formatShare),
    figureColumn(
      'Change',
      (row) => row.crowdedShareChange,
      (change) => <Change by={change} better="less" />,
    ),
    figureColumn('Load', ({ meanPercent }) => meanPercent && meanPercent / 100, formatShare, 'number optional'),
    figureColumn('Visits', (row) => row.visits, formatCount, 'number optional'),
  ];
  const fullestFirst = (a: Crowding, b: Crowding) =>
    (b.crowdedShare ?? -1) - (a.crowdedShare ?? -1) || (b.meanPercent ?? 0) - (a.meanPercent ?? 0);
  return (
    <DataCard
      title="Crowding"
      counts="Crowded is the share of stops left with standing room only, or worse, where the feed says. Load is how full vehicles were, on average. A change needs a figure for the period before."
      query={derived(query, (rows) => rows.filter(({ visits }) => visits > 0).sort(fullestFirst))}
      actions={<Segmented label="Crowding by" options={GROUPS} value={by} onChange={setBy} />}
      csv={(rows) => fieldsOf(rows, ...NAMES[by], ...FIGURES).map((row) => ({ ...filters, ...row }))}
    >
      {(rows) =>
        rows.length > 0 ? (
          <Table name="crowding" columns={columns} rows={rows} keyOf={(row) => String(row[by])} pageSize={8} />
        ) : (
          <Empty title="No feed said how full its vehicles were on these days" />
        )
      }
    </DataCard>
  );
}
