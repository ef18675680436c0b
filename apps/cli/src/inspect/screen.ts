import { count } from '@linepulse/base';
import type { Finding } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { printable } from '../output.ts';
import { wrap } from '../words.ts';
import { type Inspection, type Row, summaryOf } from './summary.ts';

const LABEL_WIDTH = 11;
const DEFAULT_WIDTH = 100;

/** An alert or an id can run to pages. */
const MAX_LINES_A_ROW = 3;

function findingRows({ message, count: times, example }: Finding): Row[] {
  const label = `${count(times)} ×`.padStart(LABEL_WIDTH - 2);
  return example === null
    ? [[label, message]]
    : [
        [label, message],
        ['', `Example: ${example}`],
      ];
}

/** One screen for a person. Whatever a feed says stays plain text in its own row. */
export function screenOf(
  source: string,
  inspection: Inspection,
  timetable: Timetable | null,
  redact: (text: string) => string,
): string {
  const width = Math.max(process.stdout.columns || DEFAULT_WIDTH, 80) - LABEL_WIDTH;
  const layOut = ([label, text]: Row): string[] => {
    const lines = wrap(printable(redact(text)), width);
    const shown = lines.length > MAX_LINES_A_ROW ? [`${lines[0]}…`] : lines;
    return shown.map((line, index) => (index === 0 ? label : '').padEnd(LABEL_WIDTH) + line);
  };
  const section = (title: string, findings: readonly Finding[]): string[] =>
    findings.length === 0 ? [] : ['', title, ...findings.flatMap(findingRows).flatMap(layOut)];
  const isOfTimetable = ({ code }: Finding) => code.startsWith('timetable-');
  const ofFeed = inspection.findings.filter((finding) => !isOfTimetable(finding));
  const lines = [
    ...layOut(['Source', source]),
    ...summaryOf(inspection, timetable).flatMap(layOut),
    ...section('What is wrong with the feed', ofFeed),
    ...(ofFeed.length === 0 ? ['', 'Nothing was found wrong with the feed.'] : []),
    ...section('What is wrong with the timetable', [
      ...inspection.findings.filter(isOfTimetable),
      ...(timetable?.findings ?? []),
    ]),
  ];
  return `${lines.join('\n')}\n`;
}
