import { fsyncSync } from 'node:fs';
import { type Extension, PGlite } from '@electric-sql/pglite';

interface HostFileSystem {
  stream_ops: { fsync?(stream: { nfd: number }): void };
  /** Turns the host's errors into those that PostgreSQL expects. */
  tryFSOperation(operation: () => void): void;
}

const realFsync: Extension = {
  name: 'fsync',
  async setup(_database, options) {
    const addFsync = ({ NODEFS }: { NODEFS: HostFileSystem }) => {
      NODEFS.stream_ops.fsync = ({ nfd }) => NODEFS.tryFSOperation(() => fsyncSync(nfd));
    };
    return { emscriptenOpts: { ...options, preRun: [...options.preRun, addFsync] } };
  },
};

/**
 * PGlite turns fsync off, and its file system leaves the call out. With both put right, a committed row is on the
 * disk before Redis forgets it. `fdatasync` cannot be supplied in this way, so the log is synced with `fsync` too.
 */
export const DURABLE = {
  extensions: { realFsync },
  startParams: [...PGlite.defaultStartParams.filter((param) => param !== '-F'), '-c', 'wal_sync_method=fsync'],
};
