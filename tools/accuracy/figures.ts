import { at } from '@linepulse/base';
import { DEFAULT_STANDARD } from '@linepulse/history';
import { percentile } from '../bench/harness/measure.ts';

/** In per cent. Not a number where there are no items. */
export const shareOf = <Item>(items: Item[], holds: (item: Item) => boolean): number =>
  (100 * items.filter(holds).length) / items.length;

export const meanOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

export const quantileOf = (values: number[], share: number): number =>
  values.length > 0 ? percentile(values, share) : Number.NaN;

export const isOnTime = (delay: number, isLast: boolean): boolean =>
  delay <= DEFAULT_STANDARD.lateSeconds && (isLast || delay >= -DEFAULT_STANDARD.earlySeconds);

const written = (value: number, text: string): string => (Number.isNaN(value) ? '–' : text);
export const percent = (share: number): string => written(share, `${share.toFixed(1)} %`);
export const seconds = (value: number): string => written(value, `${Math.round(10 * value) / 10} s`);
export const signed = (value: number, unit: string): string =>
  written(value, `${value > 0 ? '+' : ''}${value.toFixed(1)} ${unit}`);

/** As Markdown. The first row's keys are the header. */
export function printTable(rows: Record<string, string | number>[]): void {
  const header = Object.keys(rows[0] ?? {});
  const lines = [header, ...rows.map((row) => Object.values(row).map(String))];
  const widths = header.map((_, column) => Math.max(...lines.map((cells) => at(cells, column).length)));
  const rule = widths.map((width) => '-'.repeat(width));
  console.log();
  for (const cells of lines.toSpliced(1, 0, rule)) {
    console.log(`| ${cells.map((cell, column) => cell.padEnd(at(widths, column))).join(' | ')} |`);
  }
  console.log();
}

/** Says whether a target is met. The command fails if any is not. */
export function printTarget(target: string, isMet: boolean): void {
  console.log(`${isMet ? 'met   ' : 'MISSED'}  ${target}`);
  if (!isMet) process.exitCode = 1;
}
