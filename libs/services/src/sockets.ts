import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '@linepulse/base';
import { hasCode } from './files.ts';

const OLD_CHILD_WAIT_MS = 90_000;
const POLL_MS = 50;

/** Whether a live process listens there. The kernel answers, so a busy or frozen process counts. */
export async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !hasCode(error, 'ECONNREFUSED', 'ENOENT');
  } finally {
    socket.destroy();
  }
}

/** The children of a run that was killed take a moment to save their files and end. */
export async function waitForOldChild(name: string, isRunning: () => Promise<boolean>): Promise<void> {
  const deadlineMs = performance.now() + OLD_CHILD_WAIT_MS;
  while (await isRunning()) {
    if (performance.now() > deadlineMs) {
      const message = `${name} from an earlier run still uses the data directory`;
      throw new InputError('data-dir-in-use', message, 'End that process, and start again.');
    }
    await sleep(POLL_MS);
  }
}
