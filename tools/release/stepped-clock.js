// Preloaded into the release while the fixture is made, so that it lives in the simulated city's time.
import { readFileSync } from 'node:fs';

// The clock runs on after each step, for the job schedulers, but never as far as the next.
const LONGEST_RUN_MS = 14_000;
const realNow = Date.now;

Date.now = () => {
  const { timeMs, setAtMs } = JSON.parse(readFileSync(process.env.CLOCK_FILE, 'utf8'));
  return timeMs + Math.min(realNow() - setAtMs, LONGEST_RUN_MS);
};
