import { type Command, InvalidArgumentError, Option } from 'commander';
import { withHistoryOptions } from '../history/options.ts';
import { collect, examples } from '../options.ts';

const MAX_LIMIT_SECONDS = 6 * 3_600;

function limit(text: string): number {
  const [, amount, minutes] = /^(\d+(?:\.\d+)?) ?(?:s|secs?|seconds?|(m|mins?|minutes?))?$/i.exec(text.trim()) ?? [];
  const seconds = Math.round(Number(amount) * (minutes ? 60 : 1));
  if (seconds <= MAX_LIMIT_SECONDS) return seconds;
  throw new InvalidArgumentError('Give a length from 0 to 6 hours, such as 90s or 5m.');
}

export function addReportCommand(program: Command): void {
  withHistoryOptions(program.command('report'))
    .description('print punctuality and completeness, by default for the latest day or the whole recording')
    .option(
      '--by <facets>',
      'network, agency, line, direction, station, hour, day or day-kind (default: line)',
      collect,
    )
    .option('--station <id>', 'only this station; may be repeated', collect)
    .option('--early <length>', 'how early is still on time (default: 60s)', limit)
    .option('--late <length>', 'how late is still on time (default: 5m)', limit)
    .addOption(
      new Option('--stops <which>', 'the stops that count (default: timepoints)').choices(['timepoints', 'all']),
    )
    .option('--json', 'one JSON object a line, as the API gives them')
    .addHelpText(
      'after',
      examples(
        'linepulse report --date yesterday',
        'linepulse report --from 2026-01-05 --to 2026-01-11 --line 7 --by direction,station --late 3m',
        'linepulse report monday/trip-updates --gtfs gtfs.zip',
      ),
    )
    .action(async (paths, options) => (await import('../report/run.ts')).runReport(paths, options));
}
