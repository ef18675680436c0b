import { compareText } from '@linepulse/base';
import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { Question, type Tally } from './question.ts';
import type { Selection } from './selection.ts';

/** Lines times days. The first batch is small, so that its rows come soon. */
const BATCH = { first: 150, later: 1_200 };

const ANY_ROW: Tally = { hour: 'hour', where: 'true', columns: 'count(*)', isKept: true };

/** Cuts a selection into some lines at a time, in the order of their ids, for a question that reads every visit. */
export async function lineBatches(history: History, period: Period, only: Selection['only'], fromLine = '') {
  const question = await Question.of(history, period, { by: ['line'], only: { line: only.line } });
  const rows = await question.read<{ line: string | null }>(
    ANY_ROW,
    ({ tallies }) => `SELECT DISTINCT line FROM ${tallies}`,
  );
  const lines = rows
    .map(({ line }) => line)
    .filter((line) => (line ?? '') >= fromLine)
    .sort((a, b) => compareText(a ?? '', b ?? ''));
  const batches: Selection['only'][] = [];
  for (let size = BATCH.first; lines.length > 0; size = BATCH.later)
    batches.push({ ...only, line: new Set(lines.splice(0, Math.ceil(size / question.days.length))) });
  return batches;
}
