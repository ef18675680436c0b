/**
 * Everything that asks a publisher for data over HTTP. A request has one deadline and a size limit, gives a complete
 * body or an `InputError`, and shows its keys to the configured origin alone. Across any number of fetchers a feed has
 * one poll at a time, and a poll is stored whole or not at all.
 */

import { together } from '@linepulse/engine';
import type { Role } from '@linepulse/pipeline';
import { startPolling } from './polling/poller.ts';
import { startTimetables } from './timetables/index.ts';

export { fetchBody } from './http/fetch.ts';
export { ProgressLine } from './timetables/progress.ts';
export { openTimetable } from './timetables/source.ts';

export const startFetcher: Role = async (runtime) =>
  together(await startTimetables(runtime), await startPolling(runtime));
