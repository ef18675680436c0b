import { at } from '@linepulse/base';

export interface Band {
  label: string;
  /** The largest value in it. */
  upTo: number;
  color: string;
  /** For text on that colour. */
  ink: string;
}

const [WHITE, BLACK] = ['#ffffff', '#1a1d23'];

// The scales run from blue through yellow to red, with steps in lightness, so that they need no red-green vision.

/** In seconds. The second and third bands together are "on time", so neither alone has that name. */
export const DELAY_BANDS: readonly Band[] = [
  { label: 'Early', upTo: -60.001, color: '#c4b8f5', ink: BLACK },
  { label: 'To 2 min', upTo: 120, color: '#12709a', ink: WHITE },
  { label: '2–5 min', upTo: 300, color: '#f6d55c', ink: BLACK },
  { label: '5–10 min', upTo: 600, color: '#f08a3c', ink: BLACK },
  { label: '10+ min', upTo: Infinity, color: '#b3173c', ink: WHITE },
];

/** For large fields of colour, where what is on time should recede. */
export const FIELD_DELAY_BANDS = DELAY_BANDS.with(1, { ...at(DELAY_BANDS, 1), color: '#c5e2f0', ink: BLACK });

/** Hollow, so that it cannot be taken for on time. */
export const NO_DELAY: Band = { label: 'Unknown', upTo: Number.NaN, color: WHITE, ink: '#565e6b' };

export const VEHICLE_BANDS = [...DELAY_BANDS, NO_DELAY];

/** In metres a second, labelled in km/h. */
export const SPEED_BANDS: readonly Band[] = [
  { label: '<10', upTo: 10 / 3.6, color: '#b3173c', ink: WHITE },
  { label: '10–15', upTo: 15 / 3.6, color: '#f08a3c', ink: BLACK },
  { label: '15–20', upTo: 20 / 3.6, color: '#f6d55c', ink: BLACK },
  { label: '20–30', upTo: 30 / 3.6, color: '#7cc0dd', ink: BLACK },
  { label: '30+', upTo: Infinity, color: '#12709a', ink: WHITE },
];

export const bandOf = (bands: readonly Band[], value: number): Band =>
  bands.find(({ upTo }) => value <= upTo) ?? at(bands, bands.length - 1);

export const delayBand = (delay: number | null): Band => (delay === null ? NO_DELAY : bandOf(DELAY_BANDS, delay));
