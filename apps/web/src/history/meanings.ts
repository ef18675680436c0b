// There are two kinds of figure, and no label serves both. Observed ones come from stop visits, and live ones from
// the delays of running trips.
import type { Health, Network, Punctuality } from '@linepulse/api/answers';
import { sentenceOf } from '@linepulse/base';

export const OBSERVED_DELAY = 'Observed delay';
export const LIVE_DELAY = 'Live delay';

export const COUNTS = {
  timepoints: 'Observed stop visits at timepoints, against the timetable.',
  all: 'Observed visits at every stop, timepoint or not, against the timetable.',
  onTime: 'On time is from 1 min early to 5 min late.',
  seen: 'Seen, or completeness, is the share of planned visits that were observed.',
  live: 'Live delay is that of running trips at each snapshot, from the feeds or from vehicles’ positions.',
};

/** Why there is no observed figure. */
const LACKS: Record<Punctuality['status'], string> = {
  measured: 'No timed stop visit seen',
  'never-seen': 'No planned trip was seen',
  'no-visits': 'No stop visit seen',
  'not-watched': 'No planned visit fell in the time watched',
  'frequency-based': 'Runs by frequency, not to set times',
  'not-in-timetable': 'Not in the timetable',
  'no-stop-times': 'The timetable has no stop times',
  'no-timetable': 'Needs a timetable',
  'no-data': 'No data for these days',
};

export const lackOf = (row: Pick<Punctuality, 'status'> | undefined): string => LACKS[row?.status ?? 'no-data'];

/** What is wrong with the timetable, if that can be why trips have no live delay now. */
export function timetableFaultOf(
  timetable: Pick<Network['timetable'], 'error' | 'state' | 'stopTimes'>,
  problems: Health['problems'] = [],
): string | undefined {
  const problem = problems.find(({ cause }) => cause === 'timetable') ?? timetable.error;
  if (problem) return sentenceOf(problem);
  if (timetable.state === 'importing') return 'The timetable is still being imported.';
  return timetable.stopTimes ? undefined : 'Working a delay out needs a timetable with stop times.';
}
