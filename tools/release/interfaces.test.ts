import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { openDeployment } from './deployment.ts';
import { RECORD, readInterfaces } from './interfaces.ts';

it('still has every interface of the release', async () => {
  const deployment = await openDeployment({ postgis: true });
  onTestFinished(deployment.close);
  const today = new Set(await readInterfaces(deployment));
  const released = readFileSync(RECORD, 'utf8').trim().split('\n');
  expect(released.filter((line) => !today.has(line))).toEqual([]);
});
