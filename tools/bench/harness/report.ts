import { cpus, loadavg, totalmem } from 'node:os';

/** Registers something to be undone when the benchmark ends, last first. */
export type Defer = (cleanUp: () => unknown) => void;
export type Benchmark = (defer: Defer, options: { minutes: number; rate: number }) => Promise<Figure[]>;

export interface Figure {
  what: string;
  value: number;
  unit: string;
  /** Left out for a figure that is only reported. */
  target?: { atMost: number } | { atLeast: number } | { below: number };
}

const amount = (value: number, unit: string) =>
  `${value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })} ${unit}`;

function verdictOf({ value, unit, target }: Figure): string {
  if (!target) return '';
  const verdict = (sign: string, limit: number, isReached: boolean) =>
    `${`${sign} ${amount(limit, unit)}`.padEnd(14)}${isReached ? 'reached' : 'MISSED'}`;
  if ('atMost' in target) return verdict('≤', target.atMost, value <= target.atMost);
  if ('below' in target) return verdict('<', target.below, value < target.below);
  return verdict('≥', target.atLeast, value >= target.atLeast);
}

export function printMachine(): void {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${memory}, Node ${process.versions.node}`);
}

export function printFigures(name: string, figures: Figure[]): void {
  console.log(`\n${name} (load average ${loadavg()[0]?.toFixed(1)})`);
  if (figures.length === 0)
    console.log('  Skipped: it needs real recordings, in the folder that LINEPULSE_CORPUS names.');
  for (const figure of figures) {
    const { what, value, unit } = figure;
    console.log(`  ${what.padEnd(66)}${amount(value, unit).padStart(14)}   ${verdictOf(figure)}`.trimEnd());
  }
}
