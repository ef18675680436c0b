import { type Command, Option } from 'commander';
import { dataDirOption, examples, gtfsOption, instant, numberBetween } from '../options.ts';
import type { Printable } from '../replay/printers.ts';

const PRINTABLE: Printable[] = ['windows', 'changes', 'visits'];

export function addReplayCommand(program: Command): void {
  program
    .command('replay')
    .description('run recordings through the real queues and workers, and print the result')
    .argument('[path...]', 'a recording for each feed; left out, the archive in the data directory')
    .addOption(gtfsOption())
    .option('--shards <count>', 'how many aggregator shards (default: 4)', numberBetween(1, 64))
    .option('--heartbeat <seconds>', 'how often an unchanged trip is published (default: 60)', (text) =>
      numberBetween(0, 10 ** 9, 'number')(text.replace(/s$/, '')),
    )
    .addOption(new Option('--print <what>', 'one JSON object a line (default: windows)').choices(PRINTABLE))
    .option('--from <time>', 'the start of a range, such as 2026-01-05T08:00Z', instant)
    .option('--to <time>', 'its end', instant)
    .option('--network <id>', 'whose archive to play, where there are several')
    .option('--config <file>', 'a config whose storage has the archive')
    .option('--write', 'rebuild the stored history from the archive')
    .addOption(dataDirOption())
    .addHelpText(
      'after',
      examples(
        'linepulse replay monday/trip-updates --gtfs gtfs.zip > windows.ndjson',
        'linepulse replay monday/trip-updates monday/positions --print changes',
        'linepulse replay --from 2026-01-05T06:00+02:00 --to 2026-01-05T09:00+02:00 --write',
      ),
    )
    .action(async (paths, options) => (await import('../replay/run.ts')).runReplay(paths, options));
}
