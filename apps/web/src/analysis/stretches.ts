import type { RunningTime, Stretch } from '@linepulse/api/answers';
import { type Band, DELAY_BANDS, FIELD_DELAY_BANDS } from '../format/scales.ts';

const LIMITS = [
  { label: 'Gains over 10 s', upTo: -10.001 },
  { label: 'Within 10 s', upTo: 10 },
  { label: 'Loses 10–30 s', upTo: 30 },
  { label: '30–60 s', upTo: 60 },
  { label: 'Over 60 s', upTo: Infinity },
];

const inColorsOf = (bands: readonly Band[]) => bands.map((band, index): Band => ({ ...band, ...LIMITS[index] }));

/** Seconds lost by a trip on one stretch. */
export const LOSS_BANDS = inColorsOf(DELAY_BANDS);
export const FIELD_LOSS_BANDS = inColorsOf(FIELD_DELAY_BANDS);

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
