import type { Punctuality } from '@linepulse/api/answers';
import { formatShare } from '../format/quantities.ts';
import { delayBand } from '../format/scales.ts';
import { showDelay } from '../ui/delay.tsx';
import { type Column, figureColumn } from '../ui/table.tsx';
import { lackOf, OBSERVED_DELAY } from './meanings.ts';
import '../charts/charts.css';

const OUTCOMES = [
  { share: 'earlyShare', label: 'Early', color: delayBand(-Infinity).color },
  { share: 'onTimeShare', label: 'On time', color: delayBand(0).color },
  { share: 'lateShare', label: 'Late', color: delayBand(600).color },
] as const;

function Split({ row }: { row: Punctuality | undefined }) {
  const label = OUTCOMES.map(({ share, label }) => `${label} ${formatShare(row?.[share])}`).join(', ');
  return (
    <span className="split" role="img" aria-label={label} title={label}>
      {OUTCOMES.map(
        ({ share, color }) =>
          Boolean(row?.[share]) && <span key={share} style={{ flexGrow: row?.[share] ?? 0, background: color }} />,
      )}
    </span>
  );
}

export function punctualityColumns<Row>(figuresOf: (row: Row) => Punctuality | undefined): Column<Row>[] {
  return [
    { title: 'Early, on time, late', className: 'optional', cell: (row) => <Split row={figuresOf(row)} /> },
    figureColumn('On time', (row) => figuresOf(row)?.onTimeShare, formatShare),
    figureColumn('Seen', (row) => figuresOf(row)?.completeness, formatShare),
    figureColumn(OBSERVED_DELAY, (row) => figuresOf(row)?.meanDelay, showDelay),
  ];
}

/** What those columns show, and what they count, for a CSV. */
export const PUNCTUALITY_FIELDS = [
  'from',
  'to',
  'stops',
  'status',
  'earlyShare',
  'onTimeShare',
  'lateShare',
  'meanDelay',
  'completeness',
  'observed',
  'planned',
] as const;

/** Why a row's columns are blank, if they are. */
export function Lack({ row }: { row: Punctuality | undefined }) {
  return (row?.onTimeShare ?? null) === null && <div className="muted">{lackOf(row)}</div>;
}
