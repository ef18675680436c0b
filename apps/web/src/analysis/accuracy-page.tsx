import type { Accuracy } from '@linepulse/api/answers';
import { at, groupBy } from '@linepulse/base';
import { useList } from '../api/queries.ts';
import { formatCount, formatShare } from '../format/quantities.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';
import { AnalysisPage, useFilters } from './filters.tsx';

const HORIZONS = ['0-3', '3-6', '6-10', '10-15'] as const;
const COUNTS_ACCURATE =
  'The share of predictions that were accurate, by the ETA Accuracy Benchmark. The margin widens from 30 s early and 90 s late, just before a vehicle comes, to 90 s and 270 s at 10–15 minutes.';

/** It is never broken across lines. */
const horizonName = (bucket: Accuracy['bucket']) =>
  bucket === 'overall' ? 'Overall' : `${bucket.replace('-', '–\u2060')}\u00a0min`;
const sourceName = ({ feed, source }: Accuracy) =>
  source === 'feed' ? `Feed “${feed}”` : `Our forecasts from “${feed}”`;
const shareOf = (count: number, samples: number) => (samples > 0 ? count / samples : null);

const NOTHING_SCORED = (
  <Empty title="No prediction was scored on these days">
    A prediction is scored once its vehicle has been seen at the stop.
  </Empty>
);

export default function AccuracyPage() {
  return (
    <AnalysisPage view="accuracy" note="How well predicted times matched what then happened.">
      <ByFeed />
      <ByLine />
    </AnalysisPage>
  );
}

const useAccuracy = (by: string) => useList<Accuracy>('accuracy', { ...useFilters(), by }, { refresh: 'seldom' });

const HORIZON_COLUMNS: Column<Accuracy>[] = [
  { title: 'Ahead', cell: ({ bucket }) => horizonName(bucket) },
  figureColumn('Accurate', ({ share }) => share, formatShare),
  figureColumn(
    'Came earlier',
    (row) => (row.bucket === 'overall' ? null : shareOf(row.early, row.samples)),
    formatShare,
  ),
  figureColumn('Came later', (row) => (row.bucket === 'overall' ? null : shareOf(row.late, row.samples)), formatShare),
  figureColumn('Samples', ({ samples }) => samples, formatCount, 'number optional'),
];

function ByFeed() {
  const filters = useFilters();
  return (
    <DataCard
      title="Accuracy by feed and horizon"
      counts={`${COUNTS_ACCURATE} Overall is the mean of the four, and needs them all.`}
      query={useAccuracy('feed')}
      csv={(rows) =>
        fieldsOf(rows, 'feed', 'source', 'bucket', 'share', 'early', 'late', 'samples', 'coverage').map((row) => ({
          ...filters,
          ...row,
        }))
      }
    >
      {(rows) =>
        rows.length === 0 ? (
          NOTHING_SCORED
        ) : (
          <div className="side-by-side">
            {[...groupBy(rows, sourceName)].map(([name, buckets]) => (
              <div key={name} className="stack">
                <hgroup>
                  <h3>{name}</h3>
                  <p className="muted">
                    Coverage: {formatShare(at(buckets, 0).coverage)} of planned calls had a prediction.
                  </p>
                </hgroup>
                <Table name="feed" columns={HORIZON_COLUMNS} rows={buckets} keyOf={({ bucket }) => bucket} />
              </div>
            ))}
          </div>
        )
      }
    </DataCard>
  );
}

function ByLine() {
  const filters = useFilters();
  const shareIn = (bucket: Accuracy['bucket']) => (rows: Accuracy[]) =>
    rows.find((row) => row.bucket === bucket)?.share;
  const columns: Column<Accuracy[]>[] = [
    {
      title: 'Line',
      className: 'name',
      sortBy: ([row]) => row?.lineName,
      cell: ([row]) =>
        row && (
          <>
            {row.line && (
              <LineLink id={row.line} name={row.lineName} parameters={{ from: filters.from, to: filters.to }} />
            )}
            <div className="muted">{sourceName(row)}</div>
          </>
        ),
    },
    ...HORIZONS.map((bucket) => figureColumn(horizonName(bucket), shareIn(bucket), formatShare, 'number optional')),
    figureColumn('Overall', shareIn('overall'), formatShare),
    figureColumn('Coverage', ([row]) => row?.coverage, formatShare),
  ];
  const keyOf = (row: Accuracy) => JSON.stringify([row.line, row.feed, row.source]);
  const rankOf = (rows: Accuracy[]) => shareIn('overall')(rows) ?? 2;
  return (
    <DataCard
      title="Accuracy by line"
      counts="The same shares, with the least accurate line first. A dash means that no prediction was scored that far ahead."
      query={useAccuracy('feed,line')}
      csv={(rows) =>
        fieldsOf(rows, 'line', 'lineName', 'feed', 'source', 'bucket', 'share', 'coverage').map((row) => ({
          ...filters,
          ...row,
        }))
      }
    >
      {(rows) =>
        rows.length === 0 ? (
          NOTHING_SCORED
        ) : (
          <Table
            columns={columns}
            rows={[...groupBy(rows, keyOf).values()].sort((a, b) => rankOf(a) - rankOf(b))}
            keyOf={(buckets) => keyOf(at(buckets, 0))}
            pageSize={15}
          />
        )
      }
    </DataCard>
  );
}
