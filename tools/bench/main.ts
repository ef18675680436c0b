import { parseArgs } from 'node:util';
import { messageOf } from '@linepulse/base';
import { withCleanUp } from './harness/clean-up.ts';
import { type Benchmark, type Outcome, printFigures, printMachine, printTable } from './harness/report.ts';

/** The table. Each name is a file beside this one, whose default export is a `Benchmark`. */
const ROWS = [
  'national',
  'sydney',
  'all-running',
  'positions',
  'node-gtfs',
  'hfp',
  'feeds',
  'answers',
  'growth',
  'start',
];
/** These run only when they are named. */
const OTHERS = ['departures', 'idle-polls', 'peak', 'stream', 'suppression', 'timetable', 'trails', 'workers'];

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    minutes: { type: 'string', default: '10' },
    rate: { type: 'string', default: '16500' },
    feeds: { type: 'string', default: '1000' },
    only: { type: 'string', default: '' },
  },
});

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function between(name: 'minutes' | 'rate' | 'feeds', least: number, most: number): number {
  const value = Number(values[name]);
  return value >= least && value <= most ? value : refuse(`--${name} is a number from ${least} to ${most}.`);
}

const options = {
  minutes: between('minutes', 0.1, 120),
  rate: Math.round(between('rate', 100, 20_000)),
  feeds: Math.round(between('feeds', 1, 5_000)),
  only: values.only,
};
const known = [...ROWS, ...OTHERS];
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) refuse(`There is no benchmark "${unknown}". Choose from: ${known.join(', ')}.`);

async function run(name: string): Promise<Outcome> {
  try {
    const benchmark: Benchmark = (await import(`./${name}.ts`)).default;
    return await withCleanUp(async (defer) => {
      const figures = await benchmark(defer, options);
      await printFigures(name, figures);
      return { name, figures };
    });
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
    return { name, figures: [], failure: messageOf(error) };
  }
}

// By `exit`, the servers that it has started end too.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

printMachine();
const outcomes: Outcome[] = [];
for (const name of positionals.length > 0 ? positionals : ROWS) outcomes.push(await run(name));
printTable(outcomes);
