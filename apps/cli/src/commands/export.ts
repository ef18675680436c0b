import { Argument, type Command, Option } from 'commander';
import type { TableName } from '../export/tables.ts';
import { withHistoryOptions } from '../history/options.ts';
import { examples } from '../options.ts';

const TABLES: TableName[] = ['windows', 'positions', 'visits', 'trips'];

export function addExportCommand(program: Command): void {
  const table = new Argument('<table>', 'visits and trips come as TIDES stop_visits and trips_performed').choices(
    TABLES,
  );
  withHistoryOptions(program.command('export').addArgument(table))
    .description('write history as CSV or Parquet, by default all of it')
    .addOption(new Option('--format <name>', 'parquet has typed columns (default: csv)').choices(['csv', 'parquet']))
    .option('--output <file>', 'where to write it (default: standard output, for CSV)')
    .addOption(
      new Option('--step <length>', 'for windows: what a row covers (default: window)').choices([
        'window',
        'hour',
        'day',
      ]),
    )
    .option('--with-source', 'for visits: add a column, which TIDES does not have, for how each was observed')
    .addHelpText(
      'after',
      examples(
        'linepulse export visits --date yesterday > stop_visits.csv',
        'linepulse export visits --format parquet --output stop_visits.parquet',
        'linepulse export windows --from 2026-01-01 --to 2026-01-31 --step day --line 7 > january.csv',
        'linepulse export positions --from "2026-01-05 08:00" --to "2026-01-05 09:00" > positions.csv',
      ),
    )
    .action(async (name, paths, options) => (await import('../export/run.ts')).runExport(name, paths, options));
}
