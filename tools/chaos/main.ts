/** `npm run chaos`: see docs/contributing/testing.md. */
import { seededRandom } from '@linepulse/base';
import { Command, InvalidArgumentError } from 'commander';
import { ROLES } from './fleet.ts';
import { planFaults } from './plan.ts';
import { runChaos } from './run.ts';
import { Scope } from './scope.ts';
import { conclude } from './verdict.ts';

function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

const { seed, faults, cluster, withoutFencing } = new Command('npm run chaos --')
  .option('--seed <number>', 'decides the faults and their order', wholeNumber, 1)
  .option('--faults <count>', 'how many, at about one a second', wholeNumber, 200)
  .option('--cluster', 'run on a Redis Cluster of three nodes', false)
  .option('--without-fencing', 'run a copy of the bundle that has no fences, which must fail', false)
  .parse()
  .opts<{ seed: number; faults: number; cluster: boolean; withoutFencing: boolean }>();

Scope.endOnInterrupt();
conclude(
  await runChaos({
    seed,
    faults: planFaults(faults, seededRandom(seed)),
    roles: ROLES,
    cluster,
    withoutFencing,
    timesTakeovers: true,
    losesRedis: true,
    report: (line) => console.error(`${Math.round(process.uptime())} s  ${line}`),
  }),
);
