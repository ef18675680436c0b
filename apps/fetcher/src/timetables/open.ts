import type { Source } from '@linepulse/config';
import type { TimetableProgress } from '@linepulse/pipeline';
import type { Logger } from '@linepulse/telemetry';
import { importTimetable, type Timetable } from '@linepulse/timetable';
import { ProgressDisplay } from './progress.ts';
import { withLocalCopy } from './source.ts';

/** Imports a path or URL for a command that needs it before anything else, and shows the progress. */
export async function openTimetable(from: Source | string, log: Logger, signal?: AbortSignal): Promise<Timetable> {
  const source = typeof from === 'string' ? { location: from, headers: {} } : from;
  const display = new ProgressDisplay('Timetable', log);
  const onProgress = (progress: TimetableProgress) => {
    signal?.throwIfAborted();
    display.show(progress);
  };
  try {
    return await withLocalCopy(source, { onProgress, signal }, (copy) => {
      if (!copy) throw new Error('A request without conditions was answered "not modified"');
      return importTimetable(copy.path, { onProgress: (fraction) => onProgress({ step: 'reading', fraction }) });
    });
  } finally {
    display.close();
  }
}
