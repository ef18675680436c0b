import { groupBy, range } from '@linepulse/base';
import type { PredictionSource } from '@linepulse/model';
import { COVERED_SLOT, DETAILS, SLOT_COUNT, type SourceLine, scoresOf } from '@linepulse/statistics/accuracy';
import { accuracyFiles } from '../files/accuracy-days.ts';
import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { type Clauses, Question, type Table, type Tally } from './question.ts';
import { type Facets, ratio, rounded, type Selection } from './selection.ts';

export interface SourceFilter {
  feed?: ReadonlySet<string> | undefined;
  source?: PredictionSource | undefined;
}

type Source = Omit<SourceLine, 'line'>;
type Sums = Source & Partial<Facets> & { planned: number | null } & Partial<Record<string, unknown>>;

const SLOTS = range(SLOT_COUNT).map((slot) => `slot_${slot}`);

const ACCURACY: Table = {
  name: 'accuracy',
  files(history, days, { by, only }) {
    const details = DETAILS.filter((name) => by.includes(name) || only[name]);
    return accuracyFiles(history, days, { details, lines: only.line ? [...only.line] : null });
  },
};

const TALLY: Tally = {
  hour: 'hour',
  where: "kind <> 'told'",
  columns: `feed, source, CASE kind WHEN 'planned' THEN line END AS planned_line, sum(planned)::DOUBLE AS planned,
    ${SLOTS.map((name, slot) => `sum(counts[${slot + 1}])::DOUBLE AS ${name}`)}`,
  isKept: true,
};

/** A source answers for the lines that it has told of, and for those that no source of its kind has. */
function answeringFor(told: SourceLine[], lines: Iterable<string>): SourceLine[] {
  const sources = [...new Map(told.map((each) => [`${each.feed} ${each.source}`, each])).values()];
  const byLine = groupBy(told, ({ line }) => line);
  return [...lines].flatMap((line) =>
    sources.flatMap(({ feed, source }) => {
      const carriers = byLine.get(line)?.filter((other) => other.source === source) ?? [];
      return carriers.length === 0 || carriers.some((other) => other.feed === feed) ? { feed, source, line } : [];
    }),
  );
}

/** A feed's planned calls go to each of its sources that answers for their line. */
const sqlOf = ({ tallies, names, bind }: Clauses, answering: SourceLine[]) => `
  WITH tallies AS NOT MATERIALIZED ${tallies}, answering AS (
    SELECT unnest(from_json(${bind(JSON.stringify(answering))}::VARCHAR,
      '[{"feed": "VARCHAR", "source": "VARCHAR", "line": "VARCHAR"}]'), recursive := true)
  )
  SELECT ${names} feed, source, sum(planned) AS planned, ${SLOTS.map((name) => `sum(${name}) AS ${name}`)} FROM (
    FROM tallies WHERE source IS NOT NULL
    UNION ALL BY NAME
    SELECT ${names} feed, source, planned FROM (SELECT * EXCLUDE (source) FROM tallies)
    JOIN (SELECT feed, source, line AS planned_line FROM answering) USING (feed, planned_line)
  ) GROUP BY ALL`;

export type AccuracyRow = Awaited<ReturnType<typeof accuracyRows>>[number];

/** Five rows for each source of predictions and each group: one for each bucket, and the overall one. */
export async function accuracyRows(history: History, period: Period, asked: Selection, filter: SourceFilter = {}) {
  const question = await Question.of(history, period, asked, ACCURACY);
  const { days, labels, selection } = question;
  const isWanted = ({ feed, source }: Source) =>
    (filter.feed?.has(feed) ?? true) && source === (filter.source ?? source);
  const told = await question.readWhole<SourceLine>(
    (files) => `SELECT DISTINCT feed, source, line FROM ${files} WHERE kind = 'told'`,
  );
  if (!told.some(isWanted)) return [];
  const answering = answeringFor(told, (await history.plannedLines(days)).keys());
  const groups = await question.read<Sums>(TALLY, (clauses) => sqlOf(clauses, answering));
  return groups.filter(isWanted).flatMap((sums) => {
    const [counts, planned] = [SLOTS.map((name) => Number(sums[name])), sums.planned ?? 0];
    // A trip that ran early may be scored a moment before its calls count as planned.
    const covered = Math.min(counts[COVERED_SLOT] ?? 0, planned);
    const coverage = ratio(covered, planned, 4);
    const named = { feed: sums.feed, source: sums.source, ...labels.row(sums, selection) };
    // Spreading several objects into one is five times as slow.
    return scoresOf(counts).map((score) =>
      Object.assign({}, named, score, { share: score.share && rounded(score.share, 4), coverage, covered, planned }),
    );
  });
}
