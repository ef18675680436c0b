import { cpuMsOfProcess } from './processes.ts';

const LOOK_EVERY_MS = 20;
/** What a process can save up while it is idle. */
const MAX_CREDIT_MS = 40;

/** Holds a process to a share of a core, by stopping it whenever it has had more. Gives the means to let it go. */
export function throttle(pid: number, cores: number): () => void {
  let last = { atMs: performance.now(), cpuMs: cpuMsOfProcess(pid) };
  let creditMs = 0;
  const timer = setInterval(() => {
    const now = { atMs: performance.now(), cpuMs: cpuMsOfProcess(pid) };
    creditMs = Math.min(creditMs + (now.atMs - last.atMs) * cores - (now.cpuMs - last.cpuMs), MAX_CREDIT_MS);
    last = now;
    process.kill(pid, creditMs < 0 ? 'SIGSTOP' : 'SIGCONT');
  }, LOOK_EVERY_MS);
  return () => {
    clearInterval(timer);
    process.kill(pid, 'SIGCONT');
  };
}
