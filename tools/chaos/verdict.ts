import { loadavg } from 'node:os';

export interface Verdict {
  check: string;
  holds: boolean;
  detail: string;
  /** What to look at when it does not hold. */
  examples?: string[];
  /** Whether it is a limit in wall-clock time, which a busy machine can miss. */
  isTimed?: boolean;
}

const EXAMPLES = 2;
const EXAMPLE_CHARS = 1_500;

/** Compares rows in any order. One that comes twice is a difference, and so is having nothing to compare. */
export function sameRows(check: string, expected: string[], found: string[]): Verdict {
  const [missing, extra] = [without(expected, found), without(found, expected)];
  const holds = expected.length > 0 && missing.length + extra.length === 0;
  const detail = holds
    ? `${expected.length} equal`
    : `${missing.length} of ${expected.length} missing, ${extra.length} extra`;
  const some = (rows: string[], word: string) => rows.slice(0, EXAMPLES).map((row) => `${word}: ${row}`);
  return { check, holds, detail, examples: [...some(missing, 'missing'), ...some(extra, 'extra')] };
}

function without(rows: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const row of others) counts.set(row, (counts.get(row) ?? 0) + 1);
  return rows.toSorted().filter((row) => {
    const count = counts.get(row) ?? 0;
    counts.set(row, count - 1);
    return count <= 0;
  });
}

/** Prints the verdicts as a table, and ends the process with 1 unless all hold. */
export function conclude(verdicts: Verdict[]): never {
  const width = Math.max(...verdicts.map(({ check }) => check.length));
  for (const { check, holds, detail, examples = [] } of verdicts) {
    console.log(`${holds ? 'ok  ' : 'FAIL'}  ${check.padEnd(width)}  ${detail}`);
    for (const example of examples) console.error(`      ${example.slice(0, EXAMPLE_CHARS)}`);
  }
  console.log(`${Math.round(process.uptime())} s, at a load average of ${loadavg()[1]?.toFixed(1)}`);
  process.exit(verdicts.every(({ holds }) => holds) ? 0 : 1);
}
