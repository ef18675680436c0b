import { type Command, InvalidArgumentError, Option } from 'commander';
import { withHistoryOptions } from '../history/options.ts';
import { collect, examples } from '../options.ts';
import type { TopicName } from '../report/options.ts';

const MAX_LIMIT_SECONDS = 6 * 3_600;

function limit(text: string): number {
  const [, amount, minutes] = /^(\d+(?:\.\d+)?) ?(?:s|secs?|seconds?|(m|mins?|minutes?))?$/i.exec(text.trim()) ?? [];
  const seconds = Math.round(Number(amount) * (minutes ? 60 : 1));
  if (seconds <= MAX_LIMIT_SECONDS) return seconds;
  throw new InvalidArgumentError('Give a length from 0 to 6 hours, such as 90s or 5m.');
}

function direction(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a direction_id, such as 0 or 1.');
}

const TOPICS: TopicName[] = ['punctuality', 'headways', 'running-times', 'trips-not-run', 'crowding', 'accuracy'];

const choice = (flags: string, description: string, choices: string[]) =>
  new Option(flags, description).choices(choices);

export function addReportCommand(program: Command): void {
  withHistoryOptions(program.command('report'))
    .description('print punctuality or other figures, by default for the latest day or the whole recording')
    .addOption(choice('--about <topic>', 'what to report', TOPICS).default('punctuality'))
    .option(
      '--by <facets>',
      'network, agency, line, direction, station, hour, day, day-kind, week or month (default: line); running times also take band',
      collect,
    )
    .option('--compare <period>', 'add the change from another period: previous, or FROM..TO')
    .option('--agency <id>', 'only this agency; may be repeated', collect)
    .option('--direction <id>', 'only this direction', direction)
    .option('--station <id>', 'only this station; may be repeated', collect)
    .option('--hour <hours>', 'only these hours, such as 7-9,16-18')
    .option('--day-kind <kinds>', 'only weekday, saturday, sunday or holiday', collect)
    .option('--early <length>', 'how early is still on time (default: 60s)', limit)
    .option('--late <length>', 'how late is still on time (default: 5m)', limit)
    .addOption(choice('--stops <which>', 'the stops that count (default: timepoints)', ['timepoints', 'all']))
    .addOption(
      choice('--between <which>', 'for running times: the stretches (default: stops)', ['stops', 'timepoints', 'ends']),
    )
    .option('--percentile <number>', 'for running times: the one to suggest (default: 85)')
    .option('--bands <hours>', 'for running times: the hours at which time bands begin, such as 6,9,15,19')
    .option('--feed <id>', 'for accuracy: only this feed; may be repeated', collect)
    .addOption(choice('--reason <why>', 'for trips not run: only these', ['cancelled', 'never-seen']))
    .addOption(
      choice('--format <format>', 'html is one printable page for a board', ['table', 'csv', 'html']).default('table'),
    )
    .option('--json', 'one JSON object a line, as the API gives them')
    .addHelpText(
      'after',
      examples(
        'linepulse report --date yesterday',
        'linepulse report --from 2026-01-05 --to 2026-01-11 --line 7 --by direction,station --late 3m',
        'linepulse report --about running-times --between timepoints --by band --line 7 --format csv',
        'linepulse report --from 2026-01-01 --to 2026-01-31 --format html > january.html',
        'linepulse report monday/trip-updates --gtfs gtfs.zip',
      ),
    )
    .action(async (paths, options) => (await import('../report/run.ts')).runReport(paths, options));
}
