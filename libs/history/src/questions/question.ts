import { setImmediate } from 'node:timers/promises';
import type { DuckDBValue } from '@duckdb/node-api';
import { InputError } from '@linepulse/base';
import { isoDate } from '@linepulse/model';
import { LIMITS, parquetFiles, readRows, withConnection } from '../duckdb.ts';
import { dropDamaged } from '../files/copies.ts';
import { dayFiles } from '../files/day-files.ts';
import { workshopOf } from '../files/workshop.ts';
import type { History, StoredDay } from '../history.ts';
import type { Period } from '../period.ts';
import { Labels } from './labels.ts';
import { DAY_KINDS, dayKindOf, type Facet, type Facets, type Selection } from './selection.ts';

/** A file may be replaced, or turn out damaged, while it is being read. */
const ATTEMPTS = 3;
const ROWS_PER_TURN = 2_000;

/** The parts that a question's SQL is made of. Each of the lists ends with a comma, unless it is empty. */
export interface Clauses {
  /** `FROM … WHERE …`, with the selection's filters. */
  from: string;
  /** The facets of the rows, worked out from the wide table, under their names. */
  facets: string;
  /** Those names alone. */
  names: string;
}

export async function selectedDays(history: History, period: Period, only: Selection['only']): Promise<StoredDay[]> {
  return (await history.days(period)).filter(
    ({ date }) => only.dayKind?.has(dayKindOf(date, history.holidays)) ?? true,
  );
}

/** A selection of the wide table's rows over a period. */
export class Question {
  private constructor(
    readonly history: History,
    readonly days: StoredDay[],
    readonly labels: Labels,
    readonly selection: Selection,
  ) {}

  static async of(history: History, period: Period, asked: Selection): Promise<Question> {
    const days = await selectedDays(history, period, asked.only);
    const labels = await Labels.of(history, period, days);
    return new Question(history, days, labels, labels.withStations(asked));
  }

  /** @param hour the column by which a row belongs to an hour */
  async read<Row>(hour: 'hour' | 'leaving_hour', sqlOf: (clauses: Clauses) => string): Promise<Row[]> {
    const { source, signal } = this.history;
    const workshop = workshopOf(source);
    if (this.days.length === 0) return [];
    for (let attempt = 1; ; attempt++) {
      const paths = await dayFiles(this.history, this.days);
      const { values, ...clauses } = this.#clauses(paths, hour);
      const query = { sql: sqlOf(clauses), values };
      try {
        return await workshop.inTurn(async () =>
          withConnection(await workshop.duckDb(), (on) => readRows<Row>(on, query, source.limits ?? LIMITS, signal)),
        );
      } catch (error) {
        const isFinal = error instanceof InputError || signal?.aborted || attempt === ATTEMPTS;
        if (isFinal || !(await dropDamaged(paths))) throw error;
      }
    }
  }

  /**
   * A row of figures for each group that the SQL gives. The network always has its row, even with nothing in it.
   *
   * @param figuresOf a sum is null where there was nothing to add up, and missing where there was no row at all
   */
  async figures<Sums, Figures extends object>(
    hour: 'hour' | 'leaving_hour',
    sqlOf: (clauses: Clauses) => string,
    figuresOf: (sums: Partial<Sums>) => Figures,
  ) {
    const groups = await this.read<Partial<Facets & Sums>>(hour, sqlOf);
    if (groups.length === 0 && this.selection.by.length === 0) groups.push({});
    const rows = [];
    for (const group of groups) {
      rows.push(Object.assign(this.labels.row(group, this.selection), figuresOf(group)));
      // Live traffic is served by the same thread.
      if (rows.length % ROWS_PER_TURN === 0) await setImmediate();
    }
    return rows;
  }

  #clauses(paths: string[], hour: string): Clauses & { values: DuckDBValue[] } {
    const { by, only } = this.selection;
    const values: DuckDBValue[] = [];
    const filters = (['agency', 'line', 'direction', 'station', 'hour'] as const).flatMap((facet) => {
      const wanted = only[facet] && [...only[facet]].map((value) => `$${values.push(value)}`);
      return wanted ? `${facet === 'hour' ? hour : facet} IN (${wanted.join() || 'NULL'})` : [];
    });
    if (by.includes('station')) filters.push('station IS NOT NULL');
    const datesOf = (kind: string) =>
      this.days.flatMap(({ date }) =>
        dayKindOf(date, this.history.holidays) === kind ? `DATE '${isoDate(date)}'` : [],
      );
    const kinds = DAY_KINDS.map((kind) => `WHEN service_date IN (${datesOf(kind).join() || 'NULL'}) THEN '${kind}'`);
    const worked: Partial<Record<Facet, string>> = {
      hour,
      day: 'service_date',
      dayKind: `CASE ${kinds.join(' ')} END`,
      week: "date_trunc('week', service_date)::DATE",
      month: "date_trunc('month', service_date)::DATE",
    };
    return {
      values,
      from: `FROM ${parquetFiles(paths)} WHERE ${filters.join(' AND ') || 'true'}`,
      facets: by.map((facet) => `${worked[facet] ?? facet} AS "${facet}",`).join(' '),
      names: by.map((facet) => `"${facet}",`).join(' '),
    };
  }
}
