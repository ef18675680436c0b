import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { DuckDBValue } from '@duckdb/node-api';
import { InputError } from '@linepulse/base';
import { isoDate } from '@linepulse/model';
import { LIMITS, parquetFiles, readRows, sqlText, withConnection } from '../duckdb.ts';
import { dropDamaged } from '../files/copies.ts';
import { type DayFile, dayFiles } from '../files/day-files.ts';
import { derivedFile } from '../files/derived.ts';
import { workshopOf } from '../files/workshop.ts';
import type { History, StoredDay } from '../history.ts';
import type { Period } from '../period.ts';
import { Labels } from './labels.ts';
import { DAY_KINDS, dayKindOf, type Facet, type Facets, type Selection } from './selection.ts';

/** A file may be replaced, or turn out damaged, while it is being read. */
const ATTEMPTS = 3;
const ROWS_PER_TURN = 2_000;

export interface Table {
  name: string;
  files(history: History, days: readonly StoredDay[], selection: Selection): Promise<DayFile[]>;
}

const VISITS: Table = { name: 'visits', files: (history, days) => dayFiles(history, days) };

/** The first step of a question: sums of some rows, which its second step adds up. So days can be tallied apart. */
export interface Tally {
  /** The column by which a row belongs to an hour. */
  hour: 'hour' | 'leaving_hour';
  where: string;
  /** The sums, and what they are split by besides the facets. */
  columns: string;
  /** Whether many questions share it, so that a closed day's is worth keeping as a summary. */
  isKept: boolean;
}

/** The parts that a question's SQL is made of. */
export interface Clauses {
  /** A subquery with the selection's facets and the tally's columns. It may have several rows for one group. */
  tallies: string;
  /** The names of the facets, each with a comma after it. */
  names: string;
  bind(value: DuckDBValue): string;
}

export async function selectedDays(history: History, period: Period, only: Selection['only']): Promise<StoredDay[]> {
  return (await history.days(period)).filter(
    ({ date }) => only.dayKind?.has(dayKindOf(date, history.holidays)) ?? true,
  );
}

/** A selection of a table's rows over a period. */
export class Question {
  private constructor(
    readonly history: History,
    readonly days: StoredDay[],
    readonly labels: Labels,
    readonly selection: Selection,
    private readonly table: Table,
  ) {}

  static async of(history: History, period: Period, asked: Selection, table = VISITS): Promise<Question> {
    const days = await selectedDays(history, period, asked.only);
    const labels = await Labels.of(history, period, days);
    return new Question(history, days, labels, labels.withStations(asked), table);
  }

  read<Row>(tally: Tally, sqlOf: (clauses: Clauses) => string): Promise<Row[]> {
    return this.#ask(async (files, bind, pathsRead) => {
      const { facets, filters, names } = this.#selecting(tally.hour, bind);
      const grain = this.#grainOfSummaries(tally);
      const summaries: string[] = [];
      for (const file of files) if (grain && file.isClosed) summaries.push(await this.#summary(file, tally, grain));
      pathsRead.push(...summaries);
      const others = files.filter(({ isClosed }) => !grain || !isClosed).map(({ path }) => path);
      const parts = [
        summaries.length > 0 &&
          `SELECT ${facets} * EXCLUDE (${grain}) FROM ${parquetFiles(summaries)} WHERE ${filters}`,
        others.length > 0 &&
          `SELECT ${facets} ${tally.columns} FROM ${parquetFiles(others)} WHERE ${filters} AND ${tally.where} GROUP BY ALL`,
      ];
      return sqlOf({ tallies: `(${parts.filter(Boolean).join(' UNION ALL ')})`, names, bind });
    });
  }

  /** From the days' files, whatever the selection's filters. */
  readWhole<Row>(sqlOf: (files: string) => string): Promise<Row[]> {
    return this.#ask(async (files) => sqlOf(parquetFiles(files.map(({ path }) => path))));
  }

  /**
   * A row of figures for each group that the SQL gives. The network always has its row, even with nothing in it.
   *
   * @param figuresOf a sum is null where there was nothing to add up, and missing where there was no row at all
   */
  async figures<Sums, Figures extends object>(
    tally: Tally,
    sqlOf: (clauses: Clauses) => string,
    figuresOf: (sums: Partial<Sums>) => Figures,
  ) {
    const groups = await this.read<Partial<Facets & Sums>>(tally, sqlOf);
    if (groups.length === 0 && this.selection.by.length === 0) groups.push({});
    const rows = [];
    for (const group of groups) {
      rows.push(Object.assign(this.labels.row(group, this.selection), figuresOf(group)));
      // Live traffic is served by the same thread.
      if (rows.length % ROWS_PER_TURN === 0) await setImmediate();
    }
    return rows;
  }

  async #ask<Row>(
    sqlOf: (files: DayFile[], bind: Clauses['bind'], pathsRead: string[]) => Promise<string>,
  ): Promise<Row[]> {
    const { source, signal } = this.history;
    const workshop = workshopOf(source);
    if (this.days.length === 0) return [];
    for (let attempt = 1; ; attempt++) {
      const files = await this.table.files(this.history, this.days, this.selection);
      const pathsRead = files.map(({ path }) => path);
      try {
        const values: DuckDBValue[] = [];
        const query = { sql: await sqlOf(files, (value) => `$${values.push(value)}`, pathsRead), values };
        return await workshop.inTurn(async () =>
          withConnection(await workshop.duckDb(), (on) => readRows<Row>(on, query, source.limits ?? LIMITS, signal)),
        );
      } catch (error) {
        const isFinal = error instanceof InputError || signal?.aborted || attempt === ATTEMPTS;
        if (isFinal || !(await dropDamaged(pathsRead))) throw error;
      }
    }
  }

  /** The columns that a summary is split by. Null where one would be nearly as large as the day, or is not needed. */
  #grainOfSummaries({ hour, isKept }: Tally): string[] | null {
    const { by, only } = this.selection;
    const details = (['station', 'hour'] as const).filter((facet) => by.includes(facet) || only[facet]);
    if (!isKept || details.length > 1 || (only.line && details.length > 0)) return null;
    return [
      'service_date',
      'agency',
      'line',
      'direction',
      ...details.map((facet) => (facet === 'hour' ? hour : facet)),
    ];
  }

  #summary({ date, path }: DayFile, { columns, where }: Tally, grain: string[]): Promise<string> {
    const { history, table } = this;
    history.signal?.throwIfAborted();
    const derivation = {
      date,
      kind: `summary-of-${table.name}`,
      version: [basename(path)],
      variant: [grain, columns, where],
    };
    const rows = `SELECT ${grain}, ${columns} FROM ${parquetFiles([path])} WHERE ${where} GROUP BY ALL`;
    return derivedFile(history, derivation, (connection, to) =>
      workshopOf(history.source).inTurn(() => connection.run(`COPY (${rows}) TO ${sqlText(to)} (FORMAT parquet)`)),
    );
  }

  /** Each of the lists ends with a comma, unless it is empty. */
  #selecting(hour: string, bind: Clauses['bind']) {
    const { by, only } = this.selection;
    const filters = (['agency', 'line', 'direction', 'station', 'hour'] as const).flatMap((facet) => {
      const wanted = only[facet] && [...only[facet]];
      if (!wanted) return [];
      const column = facet === 'hour' ? hour : facet;
      const isAmong = `${column} IN (${wanted.map(bind).join() || 'NULL'})`;
      return wanted.includes(null) ? `(${isAmong} OR ${column} IS NULL)` : isAmong;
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
      filters: filters.join(' AND ') || 'true',
      facets: by.map((facet) => `${worked[facet] ?? facet} AS "${facet}",`).join(' '),
      names: by.map((facet) => `"${facet}",`).join(' '),
    };
  }
}
