import { at, count, groupBy, percent } from '@linepulse/base';
import { type AccuracyRow, type COMPARED, type Comparison, FACETS, type Facet } from '@linepulse/history';
import { type Column, NAMES, pointsChange, tableOf } from './table.ts';

type Row = AccuracyRow & Comparison<(typeof COMPARED.accuracy)[number]>;
/** An overall row, with those of its buckets. */
type Line = Row & { buckets: Row[] };

const SOURCE: Column<Line> = ['Predictions', ({ feed, source }) => (source === 'feed' ? feed : `ours, from ${feed}`)];

const METHOD =
  'The ETA Accuracy Benchmark: the share of predictions that were accurate, by minutes before the arrival, and their mean.';

export function accuracyScreen(by: Facet[], rows: Row[]): string[] {
  const groups = groupBy(rows, (row) => JSON.stringify([row.feed, row.source, FACETS.map((facet) => row[facet])]));
  const lines = [...groups.values()].map((group) => ({ ...at(group, group.length - 1), buckets: group.slice(0, -1) }));
  const figures: Column<Line>[] = [
    ['Overall', (line) => percent(line.share)],
    ...at(lines, 0).buckets.map(
      ({ bucket }, index): Column<Line> => [`${bucket} min`, (line) => percent(at(line.buckets, index).share)],
    ),
    ['Samples', (line) => count(line.samples)],
    ['Unscored', (line) => count(line.unscored)],
    ['Coverage', (line) => percent(line.coverage)],
  ];
  if (at(lines, 0).comparedFrom) figures.splice(1, 0, ['Change', (line) => pointsChange(line.shareChange)]);
  return [METHOD, '', ...tableOf<Line>({ names: [...by.map((facet) => NAMES[facet]), SOURCE], figures, rows: lines })];
}
