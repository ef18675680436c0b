import { at, count, NONE, percent } from '@linepulse/base';
import {
  accuracyRows,
  accuracySchema,
  COMPARED,
  columnsOf,
  compared,
  crowdingRows,
  crowdingSchema,
  DEFAULT_BANDS,
  DEFAULT_PERCENTILE,
  FACETS,
  type Facet,
  type History,
  HOURS_EXPECTED,
  headwayRows,
  headwaySchema,
  hoursOf,
  PERCENTILE_EXPECTED,
  type Period,
  percentileOf,
  punctualityRows,
  punctualitySchema,
  runningTimeRows,
  runningTimeSchema,
  type Selection,
  tripNotRunSchema,
  tripsNotRun,
} from '@linepulse/history';
import { isoDate } from '@linepulse/model';
import { accuracyScreen } from './accuracy.ts';
import { optionValue, type ReportOptions, standardOf, type TopicName, wordsNamed } from './options.ts';
import { punctualityScreen } from './punctuality.ts';
import { type Column, compare, NAMES, pointsChange, seconds, secondsChange, sortedBy, tableOf } from './table.ts';

export interface Asked {
  history: History;
  period: Period;
  /** The period to compare with. */
  other: Period | undefined;
  only: Selection['only'];
}

interface Answer {
  /** As the API gives them. */
  rows: object[];
  columns: string[];
  /** What stands under the title. */
  screen(): string[] | Promise<string[]>;
}

interface Topic {
  title: string;
  /** The options that only some topics take. */
  takes: (keyof ReportOptions)[];
  /** Checks the options at once, as a recording may take long to play. */
  prepare(options: ReportOptions): (asked: Asked) => Promise<Answer>;
}

const isFacet = (word: string): word is Facet => FACETS.some((facet) => facet === word);
const facetsOf = ({ by = ['line'] }: ReportOptions) => wordsNamed('--by', by, ['network', ...FACETS]).filter(isFacet);
const namesOf = (by: readonly Facet[]) => by.map((facet) => NAMES[facet]);

const punctuality: Topic['prepare'] = (options) => {
  const [by, standard] = [facetsOf(options), standardOf(options)];
  return async ({ history, period, other, only }) => {
    const rowsBy = (facets: Facet[]) =>
      compared(
        (of) => punctualityRows(history, of, { by: facets, only }, standard),
        COMPARED.punctuality,
        period,
        other,
      );
    const rows = sortedBy(by, await rowsBy(by));
    const screen = async () => punctualityScreen(by, rows, at(by.length === 0 ? rows : await rowsBy([]), 0));
    return { rows, columns: columnsOf(punctualitySchema, Boolean(other)), screen };
  };
};

const headways: Topic['prepare'] = (options) => {
  const by = facetsOf(options);
  return async ({ history, period, other, only }) => {
    const rows = sortedBy(
      by,
      await compared((of) => headwayRows(history, of, { by, only }), COMPARED.headways, period, other),
    );
    const figures: Column<(typeof rows)[number]>[] = [
      ['Headways', (row) => count(row.count)],
      ['Mean', (row) => seconds(row.meanHeadway)],
      ['Planned', (row) => seconds(row.plannedHeadway)],
      ['Bunched', (row) => percent(row.bunchedShare)],
      ['Gapped', (row) => percent(row.gappedShare)],
      ['Mean wait', (row) => seconds(row.meanWait)],
      ['Excess wait', (row) => seconds(row.excessWait)],
    ];
    if (other) figures.push(['Change', (row) => secondsChange(row.excessWaitChange)]);
    const screen = () => tableOf({ names: namesOf(by), figures, rows });
    return { rows, columns: columnsOf(headwaySchema, Boolean(other)), screen };
  };
};

const runningTimes: Topic['prepare'] = (options) => {
  const splits = wordsNamed('--by', options.by ?? [], ['hour', 'band', 'day', 'dayKind', 'week', 'month']);
  const by: Facet[] = splits.filter((split) => split !== 'band');
  const starts = optionValue('--bands', options.bands, HOURS_EXPECTED, hoursOf);
  const bands = starts ? [...starts] : splits.includes('band') ? DEFAULT_BANDS : undefined;
  const percentile =
    optionValue('--percentile', options.percentile, PERCENTILE_EXPECTED, percentileOf) ?? DEFAULT_PERCENTILE;
  const stretches = { between: options.between ?? 'stops', percentile, bands };
  return async ({ history, period, other, only }) => {
    const rowsOf = (of: Period) => runningTimeRows(history, of, { by, only }, stretches);
    const rows = await compared(rowsOf, COMPARED.runningTimes, period, other);
    rows.sort((a, b) => compare(`${a.nextStation} ${a.band}`, `${b.nextStation} ${b.band}`));
    sortedBy(['line', 'direction', 'station', ...by], rows);
    type Columns = Column<(typeof rows)[number]>[];
    const names: Columns = [
      ...namesOf(['line', 'direction']),
      ['From', NAMES.station[1]],
      ['To', (row) => row.nextStationName ?? row.nextStation],
      ...namesOf(by),
    ];
    if (bands) names.push(['Hours', (row) => row.band ?? NONE]);
    const figures: Columns = [
      ['Trips', (row) => count(row.count)],
      ['Speed', ({ speed }) => (speed === null ? NONE : `${(3.6 * speed).toFixed(1)} km/h`)],
      ['Lost', (row) => seconds(row.lost)],
      ['Planned', (row) => seconds(row.planned)],
      [`Suggested (p${percentile})`, (row) => seconds(row.suggested)],
      ['Mean', (row) => seconds(row.mean)],
    ];
    if (other) figures.push(['Change', (row) => secondsChange(row.meanChange)]);
    return {
      rows,
      columns: columnsOf(runningTimeSchema, Boolean(other)),
      screen: () => tableOf({ names, figures, rows }),
    };
  };
};

const notRun: Topic['prepare'] =
  (options) =>
  async ({ history, period, only }) => {
    const rows = (await tripsNotRun(history, period, only)).filter(
      ({ reason }) => reason === (options.reason ?? reason),
    );
    const placeOf = (row: (typeof rows)[number]) => `${row.serviceDate} ${row.plannedStart} ${row.line} ${row.tripId}`;
    rows.sort((a, b) => compare(placeOf(a), placeOf(b)));
    const clock = new Intl.DateTimeFormat('en-GB', { timeStyle: 'short', timeZone: history.timeZone });
    const names: Column<(typeof rows)[number]>[] = [
      ['Day', (row) => isoDate(row.serviceDate)],
      ['Start', ({ plannedStart }) => (plannedStart ? clock.format(new Date(plannedStart)) : NONE)],
      ['Line', (row) => row.lineName ?? row.line ?? NONE],
      ['Trip', (row) => row.tripId ?? NONE],
      ['Reason', (row) => row.reason.replace('-', ' ')],
    ];
    return { rows, columns: columnsOf(tripNotRunSchema, false), screen: () => tableOf({ names, figures: [], rows }) };
  };

const crowding: Topic['prepare'] = (options) => {
  const by = facetsOf(options);
  return async ({ history, period, other, only }) => {
    const rows = sortedBy(
      by,
      await compared((of) => crowdingRows(history, of, { by, only }), COMPARED.crowding, period, other),
    );
    const figures: Column<(typeof rows)[number]>[] = [
      ['Visits', (row) => count(row.visits)],
      ['Mean load', ({ meanPercent }) => percent(meanPercent && meanPercent / 100)],
      ['Crowded', (row) => percent(row.crowdedShare)],
    ];
    if (other) figures.push(['Change', (row) => pointsChange(row.crowdedShareChange)]);
    const screen = () => tableOf({ names: namesOf(by), figures, rows });
    return { rows, columns: columnsOf(crowdingSchema, Boolean(other)), screen };
  };
};

const accuracy: Topic['prepare'] = (options) => {
  const by = wordsNamed('--by', options.by ?? [], ['feed', 'network', ...FACETS]).filter(isFacet);
  const filter = { feed: options.feed && new Set(options.feed) };
  return async ({ history, period, other, only }) => {
    const rowsOf = (of: Period) => accuracyRows(history, of, { by, only }, filter);
    const rows = await compared(rowsOf, COMPARED.accuracy, period, other);
    rows.sort((a, b) => compare(`${a.source} ${a.feed}`, `${b.source} ${b.feed}`));
    sortedBy(by, rows);
    return { rows, columns: columnsOf(accuracySchema, Boolean(other)), screen: () => accuracyScreen(by, rows) };
  };
};

export const TOPICS: Record<TopicName, Topic> = {
  punctuality: { title: 'Punctuality', takes: ['by', 'compare', 'early', 'late', 'stops'], prepare: punctuality },
  headways: { title: 'Headways', takes: ['by', 'compare'], prepare: headways },
  'running-times': {
    title: 'Running times',
    takes: ['by', 'compare', 'between', 'percentile', 'bands'],
    prepare: runningTimes,
  },
  'trips-not-run': { title: 'Trips not run', takes: ['reason'], prepare: notRun },
  crowding: { title: 'Crowding', takes: ['by', 'compare'], prepare: crowding },
  accuracy: { title: 'Accuracy of predictions', takes: ['by', 'compare', 'feed'], prepare: accuracy },
};
