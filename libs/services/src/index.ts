/**
 * Gives a process its Redis and PostgreSQL: those that `REDIS_URL` and `DATABASE_URL` name, or private children.
 *
 * Children listen only on Unix sockets that no other user can reach, are started again when they die, and never
 * outlive their parent. One process at a time holds a data directory, and a crash leaves no stale lock. The embedded
 * database is maintained and backed up, and restored when it is found broken.
 */

export { type Child, startChild } from './child.ts';
export { EMPTY_DATABASE, writeEmptyDatabase } from './database/empty.ts';
export { pendingCatchUp } from './database/restore.ts';
export { diskShortage, LOOK_AT_DISK_EVERY_MS, type Shortage, shortageInWords, waitForRoom } from './disk.ts';
export { ensureProgram } from './programs/install.ts';
export { candidates, findProgram, type Program } from './programs/program.ts';
export { REDIS } from './programs/redis.ts';
export { findRunningServices, startDatabaseOnly, startServices, startThrowawayServices } from './services.ts';
