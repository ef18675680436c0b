import { at } from '@linepulse/base';

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return at(sorted, Math.max(0, Math.ceil(share * sorted.length) - 1));
}

const median = (values: number[]): number => percentile(values, 0.5);

/** The CPU time that this process spends meanwhile, on all of its threads. */
export async function cpuMsOf(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export interface Repeats {
  warmUps: number;
  runs: number;
}

/** The median of each figure over several runs. Work out a ratio inside the run, where both sides meet the same load. */
export async function medians<Name extends string>(
  { warmUps, runs }: Repeats,
  run: (index: number) => Promise<Record<Name, number>>,
): Promise<Record<Name, number>> {
  const results: Record<Name, number>[] = [];
  for (let index = 0; index < warmUps + runs; index++) results.push(await run(index));
  const counted = results.slice(warmUps);
  const middle = { ...at(counted, 0) };
  for (const name in middle) middle[name] = median(counted.map((result) => result[name]));
  return middle;
}
