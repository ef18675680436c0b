import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { at } from '@linepulse/base';
import { type History, type HistorySource, judgeLine, type LineDay, type Period, parquetOf } from '@linepulse/history';
import { summaryOf } from '@linepulse/timetable';
import { vi } from 'vitest';
import * as files from '../../libs/history/src/files/day-files.ts';
import { timeOn } from './history.ts';
import { scratchFolder } from './runtime.ts';

/** The history and the period of some lines of one day, in a real Parquet file but with no database behind it. */
export async function historyOf(lines: LineDay[], now?: number): Promise<[History, Period]> {
  const { date, timetable, timeZone } = at(lines, 0);
  const source = { db: {}, dataDir: scratchFolder() } as HistorySource;
  const judged = async function* () {
    for (const [index, line] of lines.entries()) yield judgeLine(line, now ?? timeOn('48:00', date), 10_000 * index);
  };
  const path = join(source.dataDir, 'day.parquet');
  await writeFile(path, await parquetOf(source, date, judged()));
  vi.spyOn(files, 'dayFiles').mockResolvedValue([{ date, path, isClosed: false }]);
  const days = async () => [{ date, timeZone, timetable: timetable && summaryOf(timetable) }];
  const history = { source, holidays: [], days, timetableOn: async () => timetable } as unknown as History;
  return [history, { fromDate: date, toDate: date, fromTime: null, toTime: null }];
}
