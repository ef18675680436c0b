import { type RunningCommand, startLinepulse } from '../../testing/cli.ts';
import type { Defer } from './report.ts';

/** Runs the built command as a shell does, so with the flags that it gives Node. */
export const startInstalled = (args: string[]): RunningCommand => startLinepulse(args, { runner: '/bin/sh' });

/** `linepulse up` on a free port, once its API listens. */
export async function startUp(defer: Defer, args: string[]): Promise<RunningCommand & { origin: string }> {
  const up = startInstalled(['up', ...args, '--port', '0']);
  defer(() => up.stop());
  const [origin] = await up.prints(/http:\/\/127\.0\.0\.1:\d+/);
  return { ...up, origin };
}
