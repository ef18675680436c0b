import { at, ExplainedError, messageOf } from '@linepulse/base';
import pg from 'pg';
import { formatsOf, migrate, type Query } from './migrate.ts';

export type { Query };
export type Transactions = Pick<Database, 'transaction'>;

/** What the migrations leave to code. It runs after them, in their transaction and under their lock. */
export type DatabaseUpgrade = (query: Query) => Promise<void>;

/**
 * PostgreSQL, embedded or a server. Every statement runs in a transaction, reads included: outside one, the embedded
 * database's socket mixes up concurrent clients. An open transaction there blocks everyone, so keep them short.
 */
export class Database {
  readonly #pool: pg.Pool;
  #migrated: Promise<void> | undefined;

  constructor(
    url: string,
    private readonly upgrade?: DatabaseUpgrade,
  ) {
    this.#pool = new pg.Pool({
      connectionString: url,
      max: 4,
      keepAlive: true,
      connectionTimeoutMillis: 30_000,
      query_timeout: 120_000,
      // A frozen process must not hold its locks against the others.
      idle_in_transaction_session_timeout: 10_000,
    });
    // A lost connection also fails the statement that was using it, which is where it is handled.
    const ignore = () => undefined;
    this.#pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  }

  /** Brings the schema up to date, once. After a failure the next call tries again. */
  ready(): Promise<void> {
    this.#migrated ??= this.#inTransaction((query) => migrate(query).then(() => this.upgrade?.(query))).catch(
      (error) => {
        this.#migrated = undefined;
        throw error;
      },
    );
    return this.#migrated;
  }

  async transaction<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    await this.ready();
    return this.#inTransaction(work);
  }

  readonly query: Query = (sql, parameters) => this.transaction((query) => query(sql, parameters));

  /** Looks at the server without changing anything on it. */
  describe(): Promise<{ version: string; mayCreate: boolean; hasPostgis: boolean; format: number }> {
    return this.#inTransaction(async (query) => {
      const rows = await query<{ version: string; mayCreate: boolean; hasPostgis: boolean }>(
        `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
           has_schema_privilege(current_schema(), 'CREATE') AS "mayCreate",
           EXISTS (SELECT FROM pg_available_extensions WHERE name = 'postgis') AS "hasPostgis"`,
      );
      return { ...at(rows, 0), format: (await formatsOf(query)).stored };
    });
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #inTransaction<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    const client = await this.#pool.connect().catch((error) => {
      // For a host name with several addresses, the error has a code and no message.
      const message = `Cannot reach the database: ${messageOf(error) || error.code}`;
      throw new ExplainedError('database-unreachable', message, 'Check DATABASE_URL, and that the server is running.');
    });
    try {
      await client.query('BEGIN');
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
