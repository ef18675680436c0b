import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { DuckDBInstance } from '@duckdb/node-api';
import { getOrCreate } from '@linepulse/base';
import type { Database } from '@linepulse/store';
import fastq from 'fastq';
import { LIMITS, openDuckDb } from '../duckdb.ts';
import type { HistorySource } from '../history.ts';

/** Each holds one of Node's four worker threads, which files and compression need too. */
const QUESTIONS_AT_ONCE = 2;

/** For files that are not yet whole. Upkeep deletes what a killed process leaves here. */
export const scratchOf = (dataDir: string): string => resolve(dataDir, 'history', 'scratch');

/** What the questions and the upkeep of one process share. */
class Workshop {
  readonly folder: string;
  readonly scratchFolder: string;
  readonly #questions = fastq.promise((work: () => Promise<unknown>) => work(), QUESTIONS_AT_ONCE);
  readonly #underWay = new Map<string, Promise<string>>();
  #duckDb: Promise<DuckDBInstance> | undefined;

  constructor(private readonly source: HistorySource) {
    this.folder = resolve(source.dataDir, 'history');
    this.scratchFolder = scratchOf(source.dataDir);
  }

  /** A new name for a file or folder that is not yet whole. */
  async scratchPath(): Promise<string> {
    await mkdir(this.scratchFolder, { recursive: true });
    return resolve(this.scratchFolder, randomUUID());
  }

  duckDb(): Promise<DuckDBInstance> {
    const { memory } = this.source.limits ?? LIMITS;
    this.#duckDb ??= openDuckDb(resolve(this.scratchFolder, randomUUID()), { memory_limit: memory });
    return this.#duckDb;
  }

  inTurn = <Result>(question: () => Promise<Result>) => this.#questions.push(question) as Promise<Result>;

  /** Those who want the same file at the same time share the making of it. */
  once(key: string, make: () => Promise<string>): Promise<string> {
    return getOrCreate(this.#underWay, key, () => make().finally(() => this.#underWay.delete(key)));
  }
}

const workshops = new WeakMap<Database, Workshop>();

export function workshopOf(source: HistorySource): Workshop {
  return getOrCreate(workshops, source.db, () => new Workshop(source));
}
