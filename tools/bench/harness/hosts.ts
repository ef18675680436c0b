import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { BUNDLING } from '../../build.ts';
import { NODE_FLAGS } from '../../node-flags.ts';
import type { HostCalls } from './host.ts';
import type { Defer } from './report.ts';

// As deep as the product's own bundle, so that it finds the threads that it starts.
const BUNDLE = fileURLToPath(new URL('../../../dist/tools/bench/host.js', import.meta.url));

/** Calls a function of `host.ts` in its process. */
export type Host = <Name extends keyof HostCalls>(
  name: Name,
  ...args: Parameters<HostCalls[Name]>
) => Promise<Awaited<ReturnType<HostCalls[Name]>>>;

/** With `BENCH_PROFILE=folder`, the process leaves a CPU profile there. */
export async function startHost(defer: Defer): Promise<Host> {
  await build({
    entryPoints: [fileURLToPath(new URL('host.ts', import.meta.url))],
    outfile: BUNDLE,
    ...BUNDLING,
  });
  const { BENCH_PROFILE } = process.env;
  const execArgv = [...NODE_FLAGS, ...(BENCH_PROFILE ? ['--cpu-prof', `--cpu-prof-dir=${BENCH_PROFILE}`] : [])];
  const child = fork(BUNDLE, { execArgv, serialization: 'advanced' });
  const exited = once(child, 'exit');
  defer(() => {
    if (child.connected) child.disconnect();
    return exited;
  });

  let lastId = 0;
  return (name, ...args) =>
    new Promise((resolve, reject) => {
      const id = ++lastId;
      void exited.then(() => reject(new Error(`The benchmark's worker ended during ${name}`)));
      child.on('message', function hear([replyId, reply]: [number, Parameters<typeof resolve>[0]]) {
        if (replyId !== id) return;
        child.off('message', hear);
        resolve(reply);
      });
      child.send([id, name, args]);
    });
}
