// The rows of each question, as the API, `report` and CSV give them. A new field goes at the end, for CSV's sake.
import { PREDICTION_SOURCES } from '@linepulse/model';
import { BUCKET_NAMES, ERROR_EDGES } from '@linepulse/statistics/accuracy';
import { z } from 'zod';
import { STRETCH_KINDS } from '../measuring/running-times.ts';
import { OCCUPANCY_COUNTS } from './crowding.ts';
import { PUNCTUALITY_STATUSES, STOP_CHOICES } from './punctuality.ts';
import { DAY_KINDS } from './selection.ts';
import { REASONS_NOT_RUN } from './trips-not-run.ts';

const text = z.string().nullable();
const number = z.number().nullable();

/** The columns that say what a row stands for. Those that it is not split by are null. */
const FACET_COLUMNS = {
  agency: text,
  agencyName: text,
  line: text,
  lineName: text,
  direction: number,
  station: text,
  stationName: text,
  order: number.describe('Where the station comes along the line, if the row or the filter has one line.'),
  hour: number,
  day: text,
  dayKind: z.enum(DAY_KINDS).nullable(),
};

const RANGE_COLUMNS = {
  from: z.string(),
  to: z.string(),
  days: z.int().describe('How many days of the range have data.'),
};

const CALENDAR_COLUMNS = {
  week: text.describe("The date of the week's Monday."),
  month: text.describe('As `2026-01`.'),
};

const fieldsNamed = <Name extends string, Type>(names: Name[], type: Type) =>
  Object.fromEntries(names.map((name) => [name, type])) as Record<Name, Type>;

function comparisonOf<Figure extends string>(figures: readonly Figure[]) {
  const names = figures.flatMap((figure) => [`${figure}Before`, `${figure}Change`] as const);
  const date = z
    .string()
    .optional()
    .describe('Only with `compare`, like the fields that end in `Before` and `Change`.');
  return { comparedFrom: date, comparedTo: date, ...fieldsNamed(names, number.optional()) };
}

/** The figures that `compare` sets beside those of another period. */
export const COMPARED = {
  punctuality: [
    'onTimeShare',
    'earlyShare',
    'lateShare',
    'meanDelay',
    'completeness',
    'tripsCancelled',
    'tripsNeverSeen',
  ],
  headways: ['meanHeadway', 'bunchedShare', 'gappedShare', 'meanWait', 'excessWait'],
  runningTimes: ['mean', 'p50', 'p90', 'percentileTime', 'lost', 'speed'],
  crowding: ['crowdedShare', 'meanPercent'],
  accuracy: ['share', 'coverage'],
} as const;

export const punctualitySchema = z
  .object({
    ...FACET_COLUMNS,
    status: z.enum(PUNCTUALITY_STATUSES).describe('`measured`, or else why there are no figures.'),
    onTimeShare: number.describe('From 0 to 1, of the visits observed.'),
    earlyShare: number,
    lateShare: number,
    meanDelay: number,
    completeness: number.describe('`observed` over `planned`.'),
    onTime: number,
    early: number,
    late: number,
    planned: number.describe('Visits planned while the feed was watched: the sum of the next four.'),
    observed: number,
    cancelled: number,
    skipped: number,
    missed: number.describe('Neither seen nor announced as cancelled or skipped.'),
    unwatched: number.describe('Planned while Linepulse or the feed was down. Not part of `planned`.'),
    upcoming: number.describe('Still to come. Not part of `planned`.'),
    tripsPlanned: number,
    tripsObserved: number,
    tripsWithoutVisits: number.describe('Named by a feed, but never seen at a stop.'),
    tripsNeverSeen: number,
    tripsCancelled: z.number(),
    tripsExtra: z.number().describe('Seen, but not in the timetable for that day.'),
    earlyLimit: z.number(),
    lateLimit: z.number(),
    stops: z.enum(STOP_CHOICES),
    ...RANGE_COLUMNS,
    tripsDeleted: z.number().describe('Withdrawn by the feed as `DELETED`. Neither planned nor cancelled.'),
    ...CALENDAR_COLUMNS,
    ...comparisonOf(COMPARED.punctuality),
  })
  .meta({ id: 'Punctuality' });

export const headwaySchema = z
  .object({
    ...FACET_COLUMNS,
    count: z.number().describe('Headways measured.'),
    meanHeadway: number,
    plannedHeadway: number,
    bunched: number.describe('Below 25 % of the planned headway.'),
    gapped: number.describe('Above 150 % of it.'),
    bunchedShare: number,
    gappedShare: number,
    meanWait: number.describe('Of a rider who comes at random.'),
    plannedWait: number,
    excessWait: number,
    ...RANGE_COLUMNS,
    ...CALENDAR_COLUMNS,
    ...comparisonOf(COMPARED.headways),
  })
  .meta({ id: 'Headways' });

export const runningTimeSchema = z
  .object({
    ...FACET_COLUMNS,
    nextStation: z.string(),
    nextStationName: text,
    count: z.number().describe('Trips seen at both stations.'),
    planned: number.describe('The mean planned for those trips.'),
    mean: number,
    p50: z.number(),
    p90: z.number(),
    lost: number.describe('The mean growth of the delay, with the time spent at the next station.'),
    interpolated: z.boolean().describe('Whether the timetable leaves a time blank at either end.'),
    ...RANGE_COLUMNS,
    ...CALENDAR_COLUMNS,
    band: text.describe('With `by=band`: such as `06-09`, for trips that left from six and before nine.'),
    between: z.enum(STRETCH_KINDS),
    percentile: z.number().describe('The one that was asked for.'),
    percentileTime: z.number().describe('The running time at that percentile.'),
    suggested: number.describe('What the timetable should allow: `percentileTime`, or null from fewer than 10 trips.'),
    excess: number.describe('The mean running time less the mean planned, for the same trips.'),
    length: number.describe("Metres along the line's shape, or in straight lines where it has none."),
    speed: number.describe('Length over time, in m/s.'),
    lat: number,
    lon: number,
    nextLat: number,
    nextLon: number,
    ...comparisonOf(COMPARED.runningTimes),
  })
  .meta({ id: 'RunningTime' });

export const crowdingSchema = z
  .object({
    ...FACET_COLUMNS,
    ...CALENDAR_COLUMNS,
    visits: z.number().describe('Those that have an occupancy on leaving, as a status or a percentage.'),
    ...fieldsNamed(Object.keys(OCCUPANCY_COUNTS) as (keyof typeof OCCUPANCY_COUNTS)[], z.number()),
    crowdedShare: number.describe('Standing room only, or worse, of the visits with a status from empty to that.'),
    meanPercent: number.describe('Of the visits that have a percentage.'),
    ...RANGE_COLUMNS,
    ...comparisonOf(COMPARED.crowding),
  })
  .meta({ id: 'Crowding' });

export const accuracySchema = z
  .object({
    feed: z.string(),
    source: z
      .enum(PREDICTION_SOURCES)
      .describe('`feed` for its own predictions, `position` for our forecasts from its vehicles.'),
    ...FACET_COLUMNS,
    ...CALENDAR_COLUMNS,
    bucket: z.enum(BUCKET_NAMES).describe('How many minutes before the actual time the predictions were made.'),
    samples: z.number().describe('Those that were scored: the sum of the next three.'),
    accurate: z.number(),
    early: z.number().describe('The vehicle came too long before the predicted time.'),
    late: z.number().describe('It came too long after.'),
    share: number.describe(
      "`accurate` over `samples`. Overall, the mean of the four buckets' shares, if each has one.",
    ),
    unscored: z.number().describe('Samples of calls with no observed time. Overall, also those over 15 minutes ahead.'),
    coverage: number.describe('`covered` over `planned`. It is the same in every bucket.'),
    covered: z.number().describe('Calls that were predicted in good time, or announced as cancelled or skipped.'),
    planned: z.number().describe('Calls that the timetable has in watched time.'),
    errors: z
      .array(z.number())
      .describe(
        `A histogram of actual less predicted seconds. After the first, its bins begin at ${ERROR_EDGES.join(', ')}.`,
      ),
    ...RANGE_COLUMNS,
    ...comparisonOf(COMPARED.accuracy),
  })
  .meta({ id: 'Accuracy' });

export const tripNotRunSchema = z
  .object({
    serviceDate: z.string(),
    line: text,
    lineName: text,
    direction: number,
    tripId: text,
    tripKey: text.describe('Null if no feed named it.'),
    plannedStart: text
      .meta({ format: 'date-time' })
      .describe('Null for a cancelled trip that is not in the timetable.'),
    reason: z.enum(REASONS_NOT_RUN),
  })
  .meta({ id: 'TripNotRun' });

/** The columns of CSV. Those of a comparison come only with one. */
export const columnsOf = ({ shape }: z.ZodObject, isCompared: boolean): string[] =>
  Object.keys(shape).filter((name) => isCompared || !(shape[name] instanceof z.ZodOptional));
