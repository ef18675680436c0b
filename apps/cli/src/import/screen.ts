import { count, shellWord } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import type { ProgressLine } from '@linepulse/fetcher';
import { isoDate } from '@linepulse/model';
import { DateTime } from 'luxon';
import { DEFAULT_DATA_DIR } from '../options.ts';
import { counted, duration } from '../words.ts';
import type { Imported, ImportProgress } from './import-history.ts';

/** Before this, the pace says little. */
const SETTLE_MS = 2_000;

export function progressShower(line: ProgressLine): (progress: ImportProgress) => void {
  let playingSinceMs: number | undefined;
  return (progress) => {
    if (progress.step === 'finding') return line.show(`Import: looking at ${counted(progress.files, 'file')}`, null);
    playingSinceMs ??= performance.now();
    const [{ fraction }, spentMs] = [progress, performance.now() - playingSinceMs];
    const left = spentMs < SETTLE_MS ? '' : `, ${duration(Math.ceil((spentMs / fraction - spentMs) / 1000))} left`;
    line.show(`Import: ${Math.floor(100 * fraction)} %${left}`, fraction);
  };
}

interface Run {
  network: string;
  config: Config;
  dataDir: string;
  seconds: number;
}

const kept = (seconds: number) => (seconds === 0 ? 'not at all' : `for ${duration(seconds).replace(/ 0 min$/, '')}`);

function notesOn({ repeats, leftOut, hasTimetable, uncoveredDates, meetsOthers }: Imported): string[] {
  const unnamed = leftOut.count - leftOut.first.length;
  const [firstUncovered] = uncoveredDates;
  return [
    repeats > 0 && `${counted(repeats, 'snapshot')} repeated an earlier one.`,
    leftOut.count > 0 && `Left out ${counted(leftOut.count, 'stray or damaged file')}:`,
    ...leftOut.first.map(({ name, because }) => `  ${name}: ${because}`.replaceAll('\n', ' ')),
    unnamed > 0 && `  and ${count(unnamed)} more`,
    !hasTimetable && 'There is no timetable, so only what the feeds themselves say is judged. Give one with --gtfs.',
    hasTimetable &&
      firstUncovered !== undefined &&
      `No timetable has the dates of ${counted(uncoveredDates.length, 'day')}, the first of them ` +
        `${isoDate(firstUncovered)}. Import again with a --gtfs that does.`,
    meetsOthers.live && 'Time that Linepulse had watched itself was left as it is.',
    meetsOthers.any &&
      !meetsOthers.live &&
      'Delay windows that an earlier import took from other feeds were left as they are.',
  ].filter((note) => note !== false);
}

export function summaryOfImport(imported: Imported, { network, config, dataDir, seconds }: Run): string {
  const { feeds, timeZone } = imported;
  const shown = (time: number, format: string) => DateTime.fromSeconds(time, { zone: timeZone }).toFormat(format);
  const [from, to] = [Math.min(...feeds.map((feed) => feed.from)), Math.max(...feeds.map((feed) => feed.to))];
  const width = Math.max(...feeds.map(({ id }) => id.length));
  const place = dataDir === DEFAULT_DATA_DIR ? '' : ` --data-dir ${shellWord(dataDir)}`;
  const { visitsSeconds, windowsSeconds, positionsSeconds } = config.retention;
  return [
    `Imported into the network ${network} in ${duration(seconds)} (times in ${timeZone}):`,
    ...feeds.map(({ id, bodies, from, to }) => {
      const times = [from, to].map((time) => shown(time, 'yyyy-MM-dd HH:mm')).join(' to ');
      return `  ${id.padEnd(width)}  ${times}  ${counted(bodies, 'snapshot')}`;
    }),
    ...notesOn(imported),
    `From now, visits are kept ${kept(visitsSeconds)}, delay windows ${kept(windowsSeconds)} and positions ${kept(positionsSeconds)}.`,
    '',
    'Next:',
    `  linepulse report --network ${network} --from ${shown(from, 'yyyy-MM-dd')} --to ${shown(to, 'yyyy-MM-dd')}${place}`,
    `  linepulse up --offline${place}`,
    '',
  ].join('\n');
}
