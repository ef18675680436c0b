import { at } from '@linepulse/base';
import { formatsOf, LOCK_SCHEMA, migrate } from './migrate.ts';
import { Pools } from './pools.ts';
import { publishViews, unpublishedViews } from './public-views.ts';
import { findSchemas, type Query, type Schemas, searchOnly } from './schemas.ts';

export type { Query };
export type Transactions = Pick<Database, 'transaction'>;

/** What the migrations leave to code. It runs after them, in their transaction and under their lock. */
export type DatabaseUpgrade = (query: Query) => Promise<void>;

export interface DatabaseFacts extends Schemas {
  version: string;
  hasPostgis: boolean;
  format: number;
  /** Documented views that are not in the home schema, as their name is taken or the schema is closed. */
  unpublished: string[];
}

// A frozen process must not hold its locks against the others. PgBouncer would refuse this as a start-up parameter.
// The embedded database gets none: it has one session, and would not outlive the end of it.
const IDLE_LIMIT = 'idle_in_transaction_session_timeout';
const FIRST_BEGIN = `BEGIN; SELECT set_config('${IDLE_LIMIT}', '10s', true) WHERE version() !~* 'wasm|emscripten'`;

/** What the first transaction finds out. `begin` opens each later one, in a single round trip. */
type Prepared = { schemas: Schemas; begin: string };

/**
 * PostgreSQL, embedded or a server. Every statement runs in a transaction, reads included: outside one, the embedded
 * database's socket mixes up concurrent clients. An open transaction there blocks everyone, so keep them short.
 * Nothing is kept in the session, so a pooler may give each transaction to another one.
 */
export class Database {
  readonly #pools: Pools;
  #migrated: Promise<Prepared> | undefined;

  constructor(
    url: string,
    private readonly upgrade?: DatabaseUpgrade,
  ) {
    this.#pools = new Pools(url);
  }

  /** Brings the schema up to date, once. After a failure the next call tries again. */
  async ready(): Promise<void> {
    await this.#prepare();
  }

  async transaction<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    return this.#inTransaction(work, (await this.#prepare()).begin);
  }

  readonly query: Query = (sql, parameters) => this.transaction((query) => query(sql, parameters));

  /** For documented views that no migration makes. `change` says whether it has made or replaced any. */
  async changeViews(change: (query: Query, schemas: Schemas) => Promise<boolean>): Promise<void> {
    const { schemas } = await this.#prepare();
    await this.transaction(async (query) => {
      await query(LOCK_SCHEMA);
      if (await change(query, schemas)) await publishViews(query, schemas, 'all');
    });
  }

  /** Looks at the server without changing anything on it. */
  describe(): Promise<DatabaseFacts> {
    return this.#inTransaction(async (query) => {
      const schemas = await findSchemas(query);
      await query(searchOnly(schemas.own));
      const rows = await query<{ version: string; hasPostgis: boolean }>(
        `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
           EXISTS (SELECT FROM pg_available_extensions WHERE name = 'postgis') AS "hasPostgis"`,
      );
      const [{ stored }, unpublished] = [await formatsOf(query), await unpublishedViews(query, schemas)];
      return { ...at(rows, 0), ...schemas, format: stored, unpublished };
    });
  }

  close(): Promise<void> {
    return this.#pools.end();
  }

  #prepare(): Promise<Prepared> {
    this.#migrated ??= this.#inTransaction(async (query) => {
      const schemas = await migrate(query);
      await this.upgrade?.(query);
      const { limit } = at(await query<{ limit: string }>('SELECT current_setting($1) AS limit', [IDLE_LIMIT]), 0);
      return { schemas, begin: `BEGIN; SET LOCAL ${IDLE_LIMIT} = '${limit}'; ${searchOnly(schemas.own)}` };
    }).catch((error) => {
      this.#migrated = undefined;
      throw error;
    });
    return this.#migrated;
  }

  async #inTransaction<Result>(work: (query: Query) => Promise<Result>, begin = FIRST_BEGIN): Promise<Result> {
    const client = await this.#pools.connect();
    try {
      await client.query(begin);
      const result = await work(async (sql, parameters) => (await client.query(sql, parameters)).rows);
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (error) {
      const isReusable = await client.query('ROLLBACK').then(
        () => true,
        () => false,
      );
      client.release(!isReusable);
      throw error;
    }
  }
}
