import type { Punctuality } from '@linepulse/api/answers';
import { Link } from 'wouter';
import { derived } from '../api/outcome.ts';
import { useList } from '../api/queries.ts';
import { countOf, formatCount, formatDelay, formatDuration, formatShare } from '../format/quantities.ts';
import { formatDate } from '../format/time.ts';
import { COUNTS, lackOf, OBSERVED_DELAY } from '../history/meanings.ts';
import { Lack } from '../history/punctuality-columns.tsx';
import { useNetwork } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { CsvButton, DataCard, fieldsOf } from '../ui/data-card.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Card } from '../ui/page.tsx';
import { Empty, Figure, type Reading } from '../ui/states.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';
import { Change, inPoints } from './change.tsx';
import { CrowdingCard } from './crowding-card.tsx';
import { AnalysisPage, useFilters } from './filters.tsx';
import { NotRunCard } from './not-run-card.tsx';
import { TrendCard } from './trend-card.tsx';

const PERIOD_FIELDS = ['from', 'to', 'comparedFrom', 'comparedTo'] as const;

const useCompared = (by: string) =>
  useList<Punctuality>('punctuality', { ...useFilters(), by, compare: 'previous' }, { refresh: 'seldom' });

export default function TrendsPage() {
  return (
    <AnalysisPage view="trends" note="Whether it is getting better, beside the period before.">
      <Headlines />
      <TrendCard />
      <LineChanges />
      <div className="columns">
        <NotRunCard />
        <CrowdingCard />
      </div>
    </AnalysisPage>
  );
}

// A count also falls when less time was watched, so only shares are called better or worse.
const HEADLINES = [
  { label: 'On time', field: 'onTimeShare', show: formatShare, size: inPoints, better: 'more' },
  { label: OBSERVED_DELAY, field: 'meanDelay', show: formatDelay, size: formatDuration, better: undefined },
  { label: 'Seen', field: 'completeness', show: formatShare, size: inPoints, better: 'more' },
  { label: 'Cancelled trips', field: 'tripsCancelled', show: formatCount, size: formatCount, better: undefined },
  { label: 'Trips never seen', field: 'tripsNeverSeen', show: formatCount, size: formatCount, better: undefined },
] as const;

function readHeadline({ field, show, size, better }: (typeof HEADLINES)[number], row?: Punctuality): Reading {
  if (!row || row.status === 'no-data' || row[field] === null) return { lack: lackOf(row) };
  const before = row[`${field}Before`] ?? null;
  // A count for a period without data is no zero.
  if (before === null || (row.completenessBefore ?? null) === null) {
    return { value: show(row[field]), note: 'No figure for the period before' };
  }
  const change = <Change by={row[`${field}Change`]} format={size} better={better} />;
  return {
    value: show(row[field]),
    note: (
      <>
        {change} from {show(before)}
      </>
    ),
  };
}

function Headlines() {
  const [filters, query] = [useFilters(), useCompared('network')];
  const { comparedFrom, comparedTo, days = 0 } = query.data?.[0] ?? {};
  const period =
    comparedFrom &&
    comparedTo &&
    `This period has ${countOf(days, 'day')} with data. The one before is ${formatDate(comparedFrom)} to ${formatDate(comparedTo)}.`;
  const fields = HEADLINES.flatMap(({ field }) => [field, `${field}Before`, `${field}Change`] as const);
  const rows = fieldsOf(query.data ?? [], ...PERIOD_FIELDS, ...fields).map((row) => ({ ...filters, ...row }));
  const isYoungDemo = useNetwork().origin === 'simulated' && query.data?.[0]?.completenessBefore === null;
  return (
    <Card
      title="This period"
      note={`${COUNTS.timepoints} ${COUNTS.onTime} ${COUNTS.seen} ${period ?? ''}`}
      actions={<CsvButton of="this period" rows={rows} />}
    >
      <dl className="figures">
        {HEADLINES.map((headline) => (
          <Figure
            key={headline.label}
            label={headline.label}
            query={query}
            read={([row]) => readHeadline(headline, row)}
          />
        ))}
      </dl>
      {isYoungDemo && (
        <p className="notice">
          The simulated city makes its history in the minutes after its first start, so more days may be on their way.
        </p>
      )}
    </Card>
  );
}

const SHARES = ['onTimeShare', 'onTimeShareBefore', 'onTimeShareChange', 'completeness'] as const;

function LineChanges() {
  const [urlOf, filters] = [useViewUrl(), useFilters()];
  const rankOf = ({ onTimeShareChange, onTimeShare }: Punctuality) => onTimeShareChange ?? 2 + (onTimeShare ?? 2);
  const columns: Column<Punctuality>[] = [
    {
      title: 'Line',
      className: 'name',
      cell: (row) => (
        <>
          {row.line && (
            <LineLink id={row.line} name={row.lineName} parameters={{ from: filters.from, to: filters.to }} />
          )}
          <Lack row={row} />
        </>
      ),
    },
    figureColumn('Before', (row) => row.onTimeShareBefore, formatShare, 'number optional'),
    figureColumn('On time', (row) => row.onTimeShare, formatShare),
    figureColumn(
      'Change',
      (row) => row.onTimeShareChange,
      (by) => <Change by={by} better="more" />,
    ),
    figureColumn('Seen', (row) => row.completeness, formatShare, 'number optional'),
    {
      title: 'Time lost',
      className: 'number',
      cell: ({ line, lineName }) => (
        <Link
          className="button"
          href={urlOf('time-lost', { ...filters, line })}
          aria-label={`Where line ${lineName ?? line} loses time`}
        >
          Where
        </Link>
      ),
    },
  ];
  return (
    <DataCard
      title="Change by line"
      counts={`${COUNTS.timepoints} The line whose share on time fell most comes first. Lines with no figure for the period before follow, the least punctual first.`}
      query={derived(useCompared('line'), (rows) => rows.toSorted((a, b) => rankOf(a) - rankOf(b)))}
      csv={(rows) =>
        fieldsOf(rows, ...PERIOD_FIELDS, 'line', 'lineName', ...SHARES).map((row) => ({ ...filters, ...row }))
      }
    >
      {(rows) =>
        rows.length > 0 ? (
          <Table name="lines" columns={columns} rows={rows} keyOf={({ line }) => line ?? ''} pageSize={8} />
        ) : (
          <Empty title={lackOf(undefined)} />
        )
      }
    </DataCard>
  );
}
