import { getOrCreate } from '@linepulse/base';
import { serviceDayStart } from '@linepulse/model';

export const DAY_KINDS = ['weekday', 'saturday', 'sunday'] as const;
export type DayKind = (typeof DAY_KINDS)[number];

/** What figures can be split and narrowed by. */
export interface Facets {
  agency: string | null;
  line: string | null;
  direction: number | null;
  station: string | null;
  /** On the local clock, from 0 to 23. */
  hour: number | null;
  /** The service date. */
  day: string | null;
  dayKind: DayKind | null;
}
export type Facet = keyof Facets;
export const FACETS = ['agency', 'line', 'direction', 'station', 'hour', 'day', 'dayKind'] as const satisfies Facet[];

type Filter = Exclude<Facet, 'day'>;
const FILTERS = FACETS.filter((facet) => facet !== 'day');

const NO_FACETS: Facets = {
  agency: null,
  line: null,
  direction: null,
  station: null,
  hour: null,
  day: null,
  dayKind: null,
};

export interface Selection {
  /** None gives one figure for the network. */
  by: readonly Facet[];
  /** Days are chosen by the period. */
  only: { [Name in Filter]?: ReadonlySet<Facets[Name]> | undefined };
}

export const uses = ({ by, only }: Selection, facet: Filter): boolean =>
  by.includes(facet) || only[facet] !== undefined;

export function dayKindOf(date: string): DayKind {
  const weekday = new Date(serviceDayStart(date, 'utc') * 1000).getUTCDay();
  return weekday === 0 ? 'sunday' : weekday === 6 ? 'saturday' : 'weekday';
}

type Place = Omit<Facets, 'day' | 'dayKind'> & { day: string };

/** Keeps one value for each combination of the chosen facets. */
export class Groups<Value> {
  readonly #groups = new Map<string, { facets: Facets; value: Value }>();

  constructor(
    readonly selection: Selection,
    private readonly create: () => Value,
  ) {}

  /** Null for what the selection leaves out. */
  at(place: Place): Value | null {
    const { by, only } = this.selection;
    const facets: Facets = { ...place, dayKind: dayKindOf(place.day) };
    const isWanted = <Name extends Filter>(name: Name) => only[name]?.has(facets[name]) ?? true;
    if (!FILTERS.every(isWanted)) return null;
    return getOrCreate(this.#groups, JSON.stringify(by.map((name) => facets[name])), () => ({
      facets: { ...NO_FACETS, ...Object.fromEntries(by.map((name) => [name, facets[name]])) },
      value: this.create(),
    })).value;
  }

  /** Facets that were not chosen are null. The network always has its figure, even when there is nothing in it. */
  all(): { facets: Facets; value: Value }[] {
    const isBare = this.#groups.size === 0 && this.selection.by.length === 0;
    return isBare ? [{ facets: NO_FACETS, value: this.create() }] : [...this.#groups.values()];
  }
}

export const rounded = (value: number, decimals: number): number =>
  Math.round(value * 10 ** decimals) / 10 ** decimals + 0;

/** Null where there is nothing to divide by. */
export const ratio = (part: number, whole: number, decimals: number): number | null =>
  whole === 0 ? null : rounded(part / whole, decimals);
