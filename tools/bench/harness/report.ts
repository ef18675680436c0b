import { cpus, loadavg, totalmem } from 'node:os';
import { type Cpu, totalOf } from './processes.ts';
import type { Hotspot } from './profile.ts';

/** Registers something to be undone when the benchmark ends, last first. */
export type Defer = (cleanUp: () => unknown) => void;

interface Options {
  /** How long `peak` runs. */
  minutes: number;
  /** Messages a second, for `hfp`. */
  rate: number;
  /** How many `feeds` polls. */
  feeds: number;
  /** A benchmark of many cases runs those whose name matches this. */
  only: string;
}

/** Gives no figure if it lacks the real recordings. */
export type Benchmark = (defer: Defer, options: Options) => Promise<Figure[]>;

export interface Figure {
  what: string;
  value: number;
  unit: string;
  /** A figure with a target is a row of the table. */
  target?: { atMost: number } | { atLeast: number } | { below: number };
  /** Where its time went. */
  cpu?: Cpu;
  /** Does some of the work again under the profiler. It is called only if the target is missed. */
  profile?(): Promise<Hotspot[]>;
}

export interface Outcome {
  name: string;
  figures: Figure[];
  failure?: string;
}

const SKIPPED = 'skipped: it needs real recordings, in the folder that LINEPULSE_CORPUS names';
const PARTS: Record<keyof Cpu, string> = {
  workers: 'workers',
  threads: 'their other threads (compression, garbage, DuckDB)',
  redis: 'Redis',
  database: 'the database',
};

const amount = (value: number, unit: string) =>
  `${value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })} ${unit}`;
const percent = (share: number) => `${Math.round(100 * share)} %`;

function verdictOf({ value, target }: Figure): { sign: string; limit: number; isReached: boolean } | undefined {
  if (!target) return;
  if ('atMost' in target) return { sign: '≤', limit: target.atMost, isReached: value <= target.atMost };
  if ('below' in target) return { sign: '<', limit: target.below, isReached: value < target.below };
  return { sign: '≥', limit: target.atLeast, isReached: value >= target.atLeast };
}

const isMissed = (figure: Figure) => verdictOf(figure)?.isReached === false;

function lineOf(figure: Figure): string {
  const { what, value, unit } = figure;
  const verdict = verdictOf(figure);
  const target = verdict ? `${verdict.sign} ${amount(verdict.limit, unit)}` : '';
  const result = verdict ? (verdict.isReached ? 'reached' : 'MISSED') : '';
  return `${what.padEnd(72)}${amount(value, unit).padStart(14)}   ${target.padEnd(14)}${result}`.trimEnd();
}

const sharesOf = (cpu: Cpu): string =>
  Object.entries(PARTS)
    .map(([part, name]) => `${name} ${percent(cpu[part as keyof Cpu] / totalOf(cpu))}`)
    .join(', ');

const profiles = new WeakMap<Figure, Hotspot[]>();

function reasonsOf(figure: Figure): string[] {
  const hotspots = profiles.get(figure) ?? [];
  return [
    ...(figure.cpu ? [`CPU: ${sharesOf(figure.cpu)}`] : []),
    ...hotspots.map(({ name, share }) => `${percent(share).padStart(5)} of the workers: ${name}`),
  ];
}

export function printMachine(): void {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${memory}, Node ${process.versions.node}`);
}

/** Call it while the benchmark's processes still run, as it takes the profiles of missed targets. */
export async function printFigures(name: string, figures: Figure[]): Promise<void> {
  console.log(`\n${name} (load average ${loadavg()[0]?.toFixed(1)})`);
  if (figures.length === 0) console.log(`  ${SKIPPED}`);
  for (const figure of figures) {
    console.log(`  ${lineOf(figure)}`);
    if (figure.cpu) console.log(`    CPU: ${sharesOf(figure.cpu)}`);
    if (figure.profile && isMissed(figure)) profiles.set(figure, await figure.profile());
  }
}

export function printTable(outcomes: Outcome[]): void {
  const print = (name: string, text: string) => console.log(name.padEnd(13) + text);
  console.log();
  print(
    'Benchmark',
    `${'Work, all processes counted'.padEnd(72)}${'Figure'.padStart(14)}   ${'Target'.padEnd(14)}Result`,
  );
  for (const { name, figures, failure } of outcomes) {
    if (figures.length === 0) print(name, failure ? `FAILED: ${failure}` : SKIPPED);
    for (const figure of figures.filter(({ target }) => target)) {
      print(name, lineOf({ ...figure, what: figure.what.trim() }));
      if (isMissed(figure)) for (const reason of reasonsOf(figure)) print('', `  ${reason}`);
    }
  }
}
