import { PGlite, protocol, type QueryOptions, type Results } from '@electric-sql/pglite';

// Parse, Bind, Describe, Execute, Close and Flush: the messages of a statement that a Sync has yet to end.
const PART_OF_STATEMENT = new Set([...'PBDECH'].map((type) => type.charCodeAt(0)));

/**
 * pglite-socket runs all clients in one session, and keeps a client's messages together only while it is in a
 * transaction. Outside one, a statement could run with another client's parameters. Counting a half-sent statement
 * as a transaction closes that gap.
 */
export class SharedSession extends PGlite {
  #midStatement = false;

  override execProtocolRawSync(message: Uint8Array): Uint8Array {
    this.#midStatement = PART_OF_STATEMENT.has(message[0] ?? 0);
    return super.execProtocolRawSync(message);
  }

  override isInTransaction(): boolean {
    return this.#midStatement || super.isInTransaction();
  }

  /** The socket server rolls back for a client that has gone, but after an error nothing is heard before a Sync. */
  override async exec(sql: string, options?: QueryOptions): Promise<Results[]> {
    if (this.#midStatement) await this.execProtocolRaw(protocol.serialize.sync());
    return super.exec(sql, options);
  }
}
