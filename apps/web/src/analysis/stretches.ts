import type { RunningTime, Stretch } from '@linepulse/api/answers';
import { at } from '@linepulse/base';
import { type Band, DELAY_BANDS, FIELD_DELAY_BANDS } from '../format/scales.ts';

/** They fall where the shown figure, a whole second, changes, so that equal figures have one colour. */
const LIMITS = [
  { label: 'Gains over 10 s', upTo: -10.501 },
  { label: 'Within 10 s', upTo: 10.499 },
  { label: 'Loses 10–30 s', upTo: 30.499 },
  { label: '30–60 s', upTo: 60.499 },
  { label: 'Over 60 s', upTo: Infinity },
];

const inColorsOf = (bands: readonly Band[]) => bands.map((band, index): Band => ({ ...band, ...LIMITS[index] }));

/** Seconds lost by a trip on one stretch. Most stretches lose none, and should recede. */
export const LOSS_BANDS = inColorsOf(DELAY_BANDS.with(1, { ...at(DELAY_BANDS, 1), color: '#7fa3b8' }));
export const FIELD_LOSS_BANDS = inColorsOf(FIELD_DELAY_BANDS);

/** One odd trip would otherwise be the worst. */
export const LEAST_TRIPS = 5;

export const COUNTS_LOSS =
  'Time lost is how much a trip’s delay grew from one stop to the next, as a mean of the trips seen at both.';

export const stretchKey = ({ line, direction, station, nextStation }: Omit<Stretch, 'path'> | RunningTime) =>
  JSON.stringify([line, direction, station, nextStation]);

export const stretchName = ({ station, stationName, nextStation, nextStationName }: RunningTime) =>
  `${stationName ?? station} → ${nextStationName ?? nextStation}`;

/** The columns of a CSV that say what a row is about. */
export const STRETCH_FIELDS = [
  'from',
  'to',
  'line',
  'lineName',
  'direction',
  'station',
  'stationName',
  'nextStation',
  'nextStationName',
  'count',
] as const;
