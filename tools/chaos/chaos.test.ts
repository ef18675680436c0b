import { seededRandom } from '@linepulse/base';
import { describe, expect, it } from 'vitest';
import { ROLES } from './fleet.ts';
import { FAULTS_OF_EVERY_KIND, type Fault, planFaults } from './plan.ts';
import { type ChaosOptions, runChaos } from './run.ts';

const seed = Number(process.env.SEED ?? 1);

/** The checks that failed. Limits in wall-clock time are left to the long run, as other tests share this machine. */
async function failures(faults: Fault[], options: Partial<ChaosOptions>) {
  const least = { cluster: false, withoutFencing: false, timesTakeovers: false, losesRedis: false };
  const roles = ['fetcher', 'differ', 'aggregator'] as const;
  const verdicts = await runChaos({ seed, faults, roles, report() {}, ...least, ...options });
  expect(verdicts.map(({ check }) => check)).toContain('disturbed: windows');
  return verdicts.filter(({ holds, isTimed }) => !holds && !isTimed);
}

// The runs spend most of their time waiting for leases to lapse, so they share it.
describe.concurrent(`a short chaos run (SEED=${seed})`, { timeout: 600_000 }, () => {
  // Long enough for another process to take the frozen one's feeds.
  const staleDiff: Fault = { kind: 'freeze', moment: 'storing a diff', isAfterWrite: false, forMs: 15_000 };

  it('loses and repeats nothing through every kind of fault, nor when Redis loses its state', async () => {
    expect(
      await failures(planFaults(FAULTS_OF_EVERY_KIND, seededRandom(seed)), { roles: ROLES, losesRedis: true }),
    ).toEqual([]);
  });

  it('does the same on a cluster whose nodes restart', async () => {
    const restarts = [0, 1, 2].map((node): Fault => ({ kind: 'Redis restart', node }));
    expect(await failures([staleDiff, ...restarts], { cluster: true, losesRedis: true })).toEqual([]);
  });

  it('finds a repeat on the change stream once the fences are out', async () => {
    expect((await failures([staleDiff], { withoutFencing: true })).map(({ check }) => check)).toEqual(
      expect.arrayContaining(['each snapshot once', 'disturbed: change stream']),
    );
  });
});
