import type { Command } from 'commander';
import { collect, dataDirOption, gtfsOption } from '../options.ts';

export interface HistoryOptions {
  date?: string;
  from?: string;
  to?: string;
  line?: string[];
  network?: string;
  gtfs?: string;
  dataDir: string;
}

/** What `report` and `export` share: where the history is, and which part of it. */
export const withHistoryOptions = (command: Command): Command =>
  command
    .argument('[recording...]', 'a recording for each feed; left out, the stored history')
    .option('--date <day>', 'one day, such as 2026-01-05, "5 Jan 2026" or yesterday')
    .option('--from <day>', 'the first day of a range')
    .option('--to <day>', 'its last day')
    .option('--line <line>', "a line's id or name; may be repeated", collect)
    .option('--network <id>', 'whose history to read, where there are several')
    .addOption(gtfsOption())
    .addOption(dataDirOption());
