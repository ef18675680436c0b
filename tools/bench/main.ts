import { parseArgs } from 'node:util';
import { type Benchmark, printFigures, printMachine } from './harness/report.ts';

const BENCHMARKS: Record<string, () => Promise<{ default: Benchmark }>> = {
  national: () => import('./national.ts'),
  departures: () => import('./departures.ts'),
  sydney: () => import('./sydney.ts'),
  suppression: () => import('./suppression.ts'),
  database: () => import('./database.ts'),
  trips: () => import('./trips.ts'),
  feeds: () => import('./feeds.ts'),
  workers: () => import('./workers.ts'),
  timetable: () => import('./timetable.ts'),
  hfp: () => import('./hfp.ts'),
  peak: () => import('./peak.ts'),
  trails: () => import('./trails.ts'),
  stream: () => import('./stream.ts'),
};

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '10' }, rate: { type: 'string', default: '16500' } },
});
const [minutes, rate] = [Number(values.minutes), Number(values.rate)];
if (!(minutes >= 0.1 && minutes <= 120 && Number.isInteger(rate) && rate >= 100 && rate <= 20_000)) {
  console.error(
    '--minutes, for "peak", is from 0.1 to 120. --rate, for "hfp", is from 100 to 20000 messages a second.',
  );
  process.exit(2);
}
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
    printFigures(name, await benchmark((cleanUp) => cleanUps.unshift(cleanUp), { minutes, rate }));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
