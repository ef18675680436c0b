import {
  boardReport,
  comparedPeriod,
  DAY_KINDS,
  HOURS_EXPECTED,
  hoursOf,
  type Period,
  selectedDays,
} from '@linepulse/history';
import { isoDate } from '@linepulse/model';
import { csvOf } from '@linepulse/pipeline';
import { linesCalled, namesPeriod, withHistory } from '../history/open.ts';
import { usageError } from '../options.ts';
import { print, printCsv, printJsonLines } from '../output.ts';
import { counted } from '../words.ts';
import { optionValue, type ReportOptions, standardOf, wordsNamed } from './options.ts';
import { type Asked, TOPICS } from './topics.ts';

function checkCombination(options: ReportOptions): void {
  const { about, format } = options;
  for (const [name, { takes }] of Object.entries(TOPICS)) {
    const stray = takes.find((option) => options[option] !== undefined && !TOPICS[about].takes.includes(option));
    if (stray) throw usageError(`--${stray} does not go with --about ${about}.`, `It goes with ${name}, for one.`);
  }
  if (options.json && format !== 'table') throw usageError('Give --json or --format, not both.');
  if (format === 'html' && (about !== 'punctuality' || options.by))
    throw usageError('--format html is a set page about punctuality.', 'Leave out --about and --by.');
}

const filtersOf = ({ agency, direction, station, hour, dayKind }: ReportOptions) => ({
  agency: agency && new Set(agency),
  direction: direction === undefined ? undefined : new Set([direction]),
  station: station && new Set(station),
  hour: optionValue('--hour', hour, HOURS_EXPECTED, hoursOf),
  dayKind: dayKind && new Set(wordsNamed('--day-kind', dayKind, DAY_KINDS)),
});

const datesOf = ({ fromDate, toDate }: Period) =>
  fromDate === toDate ? `on ${isoDate(fromDate)}` : `from ${isoDate(fromDate)} to ${isoDate(toDate)}`;

async function titleOf(title: string, { history, period, other, only }: Asked): Promise<string> {
  const days = await selectedDays(history, period, only);
  const size = period.fromDate === period.toDate ? '' : `, ${counted(days.length, 'day')} with data`;
  const beside = other ? `, compared with the figures ${datesOf(other)}` : '';
  return `${title} of ${history.network} ${datesOf(period)}${size} (${history.timeZone})${beside}`;
}

export async function runReport(paths: string[], options: ReportOptions): Promise<void> {
  checkCombination(options);
  const topic = TOPICS[options.about];
  const [answer, filters] = [topic.prepare(options), filtersOf(options)];

  await withHistory(paths, options, async (history) => {
    const period =
      paths.length > 0 && !namesPeriod(options) ? await history.wholePeriod() : await history.period(options);
    if ((period.fromTime ?? period.toTime) !== null) {
      throw usageError('A report covers whole service days.', 'Give dates without times; --by hour splits a day.');
    }
    const other = options.compare === undefined ? undefined : await comparedPeriod(history, period, options.compare);
    const asked = {
      history,
      period,
      other,
      only: { ...filters, line: await linesCalled(history, period, options.line) },
    };
    if (options.format === 'html')
      return print(await boardReport(history, { ...asked, name: history.network, standard: standardOf(options) }));

    const { rows, columns, screen } = await answer(asked);
    if (options.json) return printJsonLines(rows);
    if (options.format === 'csv') return printCsv(csvOf(columns, [rows]));
    const lines = rows.length > 0 || options.about === 'punctuality' ? await screen() : ['There are none.'];
    await print(`${[await titleOf(topic.title, asked), ...lines].join('\n').trimEnd()}\n`);
  });
}
