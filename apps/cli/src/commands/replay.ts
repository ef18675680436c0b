import { type Command, Option } from 'commander';
import { examples, gtfsOption, numberBetween } from '../options.ts';

const PRINTABLE = ['windows', 'changes', 'visits'] as const;
export type Printable = (typeof PRINTABLE)[number];

export interface ReplayOptions {
  gtfs?: string;
  shards?: number;
  heartbeat?: number;
  print: Printable;
}

export function addReplayCommand(program: Command): void {
  program
    .command('replay')
    .description('run recordings through the real queues and workers, and print the result')
    .argument('<path...>', 'a folder of snapshots for each feed')
    .addOption(gtfsOption())
    .option('--shards <count>', 'how many aggregator shards (default: 4)', numberBetween(1, 64))
    .option('--heartbeat <seconds>', 'how often an unchanged trip is published (default: 60)', (text) =>
      numberBetween(0, 10 ** 9, 'number')(text.replace(/s$/, '')),
    )
    .addOption(new Option('--print <what>', 'one JSON object a line').choices(PRINTABLE).default('windows'))
    .addHelpText(
      'after',
      examples(
        'linepulse replay monday/trip-updates --gtfs gtfs.zip > windows.ndjson',
        'linepulse replay monday/trip-updates monday/positions --print changes',
      ),
    )
    .action(async (paths, options) => (await import('../replay/run.ts')).runReplay(paths, options));
}
