import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { NODE_FLAGS } from '../node-flags.ts';

export const LINEPULSE = fileURLToPath(new URL('../../dist/apps/cli/linepulse.js', import.meta.url));

export interface CommandOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Another build of the command. */
  program?: string;
  /** What reads the program; by default this Node. */
  runner?: string;
}

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunningCommand {
  pid: number;
  /** What it has printed so far; `code` stays null while it runs. */
  output: Outcome;
  ended: Promise<Outcome>;
  signal(name: NodeJS.Signals): void;
  stop(signal?: NodeJS.Signals): Promise<Outcome>;
  /** The first match in its standard output or error. Fails if it ends without one. */
  prints(pattern: RegExp): Promise<RegExpExecArray>;
}

// The developer's own services and settings must not leak into a test.
const cleanEnv = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(REDIS_URL|DATABASE_URL|OTEL_|LINEPULSE_|LOG_LEVEL)/.test(name)),
  );

/** Starts the built `linepulse` command as a process of its own. */
export function startLinepulse(args: string[], options: CommandOptions = {}): RunningCommand {
  const { cwd, env, program = LINEPULSE, runner = process.execPath } = options;
  // The simulated city's history takes minutes of CPU, so a test that wants it asks.
  const settings = { ...cleanEnv(), LINEPULSE_DEMO_DAYS: '0', ...env };
  const flags = runner === process.execPath ? NODE_FLAGS : [];
  const child = spawn(runner, [...flags, program, ...args], { cwd, env: settings, stdio: 'pipe' });
  const output: Outcome = { code: null, stdout: '', stderr: '' };
  const printed = new EventTarget();
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
      printed.dispatchEvent(new Event('text'));
    });
  }
  const ended = once(child, 'close').then(([code]) => Object.assign(output, { code }));
  const killOnExit = () => child.kill('SIGKILL');
  process.setMaxListeners(0).once('exit', killOnExit);
  void ended.then(() => process.off('exit', killOnExit));

  return {
    pid: child.pid ?? 0,
    output,
    ended,
    signal: (name) => void child.kill(name),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
    async prints(pattern) {
      for (let hasEnded = false; ; ) {
        const match = pattern.exec(output.stdout + output.stderr);
        if (match) return match;
        if (hasEnded) throw new Error(`linepulse ${args[0]} ended without printing ${pattern}:\n${output.stderr}`);
        hasEnded = await Promise.race([once(printed, 'text').then(() => false), ended.then(() => true)]);
      }
    },
  };
}

export const runLinepulse = (args: string[], options?: CommandOptions): Promise<Outcome> =>
  startLinepulse(args, options).ended;
