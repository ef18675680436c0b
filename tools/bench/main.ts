import { parseArgs } from 'node:util';
import { type Benchmark, printFigures, printMachine } from './harness/report.ts';

const BENCHMARKS: Record<string, () => Promise<{ default: Benchmark }>> = {
  national: () => import('./national.ts'),
};

const { positionals } = parseArgs({ allowPositionals: true });
const names = positionals.length > 0 ? positionals : Object.keys(BENCHMARKS);
const chosen = names.map((name) => {
  const load = Object.hasOwn(BENCHMARKS, name) && BENCHMARKS[name];
  if (load) return { name, load };
  console.error(`There is no benchmark "${name}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
  return process.exit(2);
});

printMachine();
for (const { name, load } of chosen) {
  const { default: benchmark } = await load();
  const cleanUps: (() => unknown)[] = [];
  try {
    printFigures(name, await benchmark((cleanUp) => cleanUps.unshift(cleanUp)));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
