import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const OUTPUT_TAIL_CHARS = 4000;
const READY_POLL_MS = 20;
const STOP_GRACE_MS = 60_000;

// Standard input is a pipe from the parent, and the kernel closes it however the parent ends. A subshell waits for
// that and signals the process group; `exec` gives the program the process id that the parent knows.
const TETHER = `
signal=$1; shift
exec 3<&0
(trap '' "$signal"; read -r _ <&3; kill -s "$signal" 0) >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-`;

export interface ChildOptions {
  name: string;
  command: string;
  args: string[];
  isReady(): Promise<boolean>;
  /** Gets what the server prints on standard output. */
  onMessage?(message: string): void;
  stopSignal?: 'TERM' | 'INT';
  user?: { uid: number; gid: number };
}

export class ChildEnded extends Error {
  constructor(
    message: string,
    readonly exitCode: number | null,
  ) {
    super(message);
  }
}

export interface Child {
  pid: number | undefined;
  /** Resolves when the process has ended, with an error that holds its last output. */
  ended: Promise<Error>;
  stop(): Promise<void>;
  kill(): Promise<void>;
}

/** Starts a server that cannot outlive this process, and that Ctrl-C in the terminal does not reach. */
export async function startChild(options: ChildOptions): Promise<Child> {
  const { name, command, args, isReady, onMessage, stopSignal = 'TERM', user } = options;
  const child = spawn('/bin/sh', ['-c', TETHER, name, stopSignal, command, ...args], {
    detached: true,
    cwd: '/',
    ...user,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output = (output + chunk).slice(-OUTPUT_TAIL_CHARS);
    });
  }
  child.stdout.on('data', (chunk) => onMessage?.(String(chunk).trim()));
  let failure: Error | undefined;
  const ended = new Promise<Error>((resolve) => {
    child.on('error', resolve);
    child.on('close', (code, signal) => {
      resolve(new ChildEnded(`${name} ended (${signal ?? code}). ${output}`.trim(), code));
    });
  }).then((error) => (failure = error));

  while (!(await isReady())) {
    if (failure) throw failure;
    await sleep(READY_POLL_MS);
  }
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    const grace = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
    await ended;
    clearTimeout(grace);
  };
  return { pid: child.pid, ended, stop: () => end(`SIG${stopSignal}`), kill: () => end('SIGKILL') };
}
