import type { Command } from 'commander';
import { collect, DEFAULT_CONFIG_FILE, examples } from '../options.ts';

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a commented config for your feeds, with their keys left to the environment')
    .argument('<url...>', 'the address of each realtime feed')
    .option('--gtfs <zip>', 'the timetable, as a URL or a path')
    .option('--header <header>', "a request header as 'Name: value'; may be repeated", collect)
    .option('--output <file>', 'the file to write, which must not exist yet', DEFAULT_CONFIG_FILE)
    .addHelpText(
      'after',
      examples(
        'linepulse init https://example.org/trips.pb https://example.org/vehicles.pb --gtfs gtfs.zip',
        "linepulse init https://example.org/trips.pb --header 'x-api-key: KEY' --output harbour.yaml",
      ),
    )
    .action(async (urls, options) => (await import('../init/run.ts')).runInit(urls, options));
}
