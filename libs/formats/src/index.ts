/** The feed formats. Each is a folder with one descriptor, and none knows another. */

import {
  type Diff,
  type DifferState,
  type DiffOptions,
  diffEnd,
  type FeedFormat,
  newDifferState,
} from '@linepulse/diff';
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

export const newFeedState = (): FeedState =>
  Object.assign(newDifferState(), ...FORMATS.map((format) => format.newTables()));

/** The feed has stopped: a replay is over, or it was taken out of the config and is to be retired. */
export interface EndMessage {
  type: 'end';
  time: number;
  retire: boolean;
}

/** Whether `diffMessage` has any use for timetables. */
export const needsTimetables = (state: FeedState, message: FeedMessage | EndMessage): boolean =>
  state.tracks.size > 0 || (message.type !== 'end' && formatOf(message).hasVehicles(message));

/** A differ's whole step: brings a feed's state up to date with a message, and gives what there is to publish. */
export function diffMessage(state: FeedState, message: FeedMessage | EndMessage, options: DiffOptions): Diff[] {
  if (message.type !== 'end') return formatOf(message).diff(state, message, options);
  return [...FORMATS.flatMap((format) => format.finish(state, options)), diffEnd(state, message, options)];
}
