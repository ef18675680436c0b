import type { Command } from 'commander';
import { collect, examples } from '../options.ts';

export function addInspectCommand(program: Command): void {
  program
    .command('inspect')
    .description('explain one snapshot: what it holds, how well it fits the timetable, and what is wrong with it')
    .argument('<source>', 'a GTFS-Realtime file or URL: protobuf or JSON, plain or gzipped; or an .hfp file')
    .option('--header <header>', "a request header, as 'Name: value'; may be repeated", collect)
    .option('--gtfs <zip>', 'the timetable: a GTFS zip, folder or URL')
    .option('--json', 'print each trip, vehicle and alert as one line of JSON')
    .addHelpText(
      'after',
      examples(
        'linepulse inspect trip-updates.pb --gtfs gtfs.zip',
        'linepulse inspect https://example.org/vehicles.pb --header "x-api-key: $KEY" --json',
      ),
    )
    .action(async (source, options) => (await import('../inspect/run.ts')).runInspect(source, options));
}
