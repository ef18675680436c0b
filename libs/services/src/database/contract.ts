import { join } from 'node:path';

/** The data files belong to this PostgreSQL major version, which the pinned PGlite holds. */
export const POSTGRES_MAJOR = 18;

/** How the database process tells its parent that the files are beyond use. */
export const EXIT_BROKEN = 65;

const PORT = 5432;

export const databaseSocket = (sockets: string): string => join(sockets, `.s.PGSQL.${PORT}`);

// Every part is stated, so that no PG* variable in the environment can redirect it.
export const databaseUrl = (sockets: string): string =>
  `postgres://postgres@localhost:${PORT}/postgres?host=${encodeURIComponent(sockets)}&sslmode=disable`;
