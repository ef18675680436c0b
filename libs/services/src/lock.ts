import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '@linepulse/base';
import { type Claim, claim, liveClaims } from './claims.ts';
import { type Layout, prepareDataDir, reachSockets, unusableDataDir } from './data-dir.ts';

const RETRY_MS = 200;
const WAIT_FOR_UP_MS = 1000;
const WAIT_FOR_READER_MS = 60_000;
const WAIT_FOR_ANSWER_MS = 120_000;

export interface Lock {
  /** The path by which to bind and connect in the sockets folder. */
  sockets: string;
  /** Sets what `askHolder` gives. Those who ask earlier wait for it. */
  announce(answer: string): void;
  release(): Promise<void>;
}

const inUse = ({ root }: Layout, { pid }: Claim) =>
  new InputError(
    'data-dir-in-use',
    `Another Linepulse (process ${pid}) is using the data directory ${root}`,
    'Stop it, or pass another --data-dir.',
  );

/**
 * Each contender makes its claim first and then looks for others, so two can never both find themselves alone. Those
 * that meet withdraw, and try again after a random pause.
 */
export async function lockDataDir(layout: Layout, role: 'up' | 'reader'): Promise<Lock> {
  await prepareDataDir(layout);
  const sockets = await reachSockets(layout);
  let announce: Lock['announce'] = () => {};
  const answer = new Promise<string>((resolve) => {
    announce = resolve;
  });
  const startedMs = performance.now();
  try {
    for (;;) {
      const own = await claim(sockets.path, role, (socket) => answer.then((text) => socket.end(text)));
      const rival = async (of: typeof role) =>
        (await liveClaims(sockets.path, of)).find(({ path }) => path !== own.path);
      const [up, reader] = [await rival('up'), await rival('reader')];
      const holder = up ?? reader;
      if (!holder) {
        const release = async () => {
          announce('');
          await own.release();
          await sockets.close();
        };
        return { sockets: sockets.path, announce, release };
      }
      await own.release();
      if (performance.now() - startedMs > (up ? WAIT_FOR_UP_MS : WAIT_FOR_READER_MS)) throw inUse(layout, holder);
      await sleep(Math.random() * RETRY_MS);
    }
  } catch (error) {
    announce('');
    await sockets.close();
    throw error instanceof InputError ? error : unusableDataDir(layout.root, error);
  }
}

/** What the `up` that holds the data directory has announced, or '' if none holds it. */
export async function askHolder(layout: Layout): Promise<string> {
  if (!existsSync(layout.sockets)) return '';
  const sockets = await reachSockets(layout);
  try {
    const [holder] = await liveClaims(sockets.path, 'up').catch((error) => {
      throw unusableDataDir(layout.root, error);
    });
    if (!holder) return '';
    const signal = AbortSignal.timeout(WAIT_FOR_ANSWER_MS);
    return await text(connect({ path: holder.path, signal })).catch(() => {
      if (signal.aborted) throw inUse(layout, holder);
      return '';
    });
  } finally {
    await sockets.close();
  }
}
