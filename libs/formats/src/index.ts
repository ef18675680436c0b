/** The feed formats. Each is a folder with one descriptor, and none knows another. */

import { type Diff, type DifferState, type DiffOptions, type FeedFormat, newDifferState } from '@linepulse/diff';
import { GTFS_REALTIME } from '@linepulse/formats/gtfs-realtime';
import { HFP } from '@linepulse/formats/hfp';

const LIST = [GTFS_REALTIME, HFP];

type Listed = (typeof LIST)[number];
type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** What a source of any format tells its differ. */
export type FeedMessage = Parameters<Listed['diff']>[1];
/** A differ's tables. A feed may change its format and keep its id, so each has those of every format. */
export type FeedState = DifferState & AllOf<ReturnType<Listed['newTables']>>;

const FORMATS: FeedFormat<FeedMessage>[] = LIST;

function formatWith(field: 'name' | 'type', value: string): FeedFormat<FeedMessage> {
  const format = FORMATS.find((each) => each[field] === value);
  if (!format) throw new Error(`No feed format has the ${field} ${value}`);
  return format;
}

export const formatNamed = (name: string) => formatWith('name', name);
export const formatOf = ({ type }: Pick<FeedMessage, 'type'>) => formatWith('type', type);

export const MESSAGE_FIELDS = Object.fromEntries(FORMATS.map(({ type, fields }) => [type, fields]));

const newFormatTables = () => Object.assign({}, ...FORMATS.map((format) => format.newTables()));
export const FORMAT_TABLES = Object.keys(newFormatTables()) as (keyof FeedState)[];
export const newFeedState = (): FeedState => ({ ...newDifferState(), ...newFormatTables() });

/** What the formats still have to publish when a feed ends. */
export const finishFormats = (state: FeedState, options: DiffOptions): Diff[] =>
  FORMATS.flatMap((format) => format.finish(state, options));
