import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { freePort } from '@linepulse/tools/testing/services/ports';
import { startTcpGate } from '@linepulse/tools/testing/tcp-gate';
import { expect, it, onTestFinished } from 'vitest';
import { serveHealth } from './health.ts';

const runtimes = useRuntimes();

it('is alive but not ready while it is cut off from Redis', async () => {
  const { options } = await runtimes.open();
  const gate = await startTcpGate(options.redisUrl);
  onTestFinished(gate.close);
  const [runtime, port] = [await runtimes.open({ ...options, redisUrl: gate.url }), await freePort()];
  onTestFinished((await serveHealth(runtime, port)).stop);
  const ask = async (path: string) => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`);
    return `${response.status} ${(await response.text()).trim()}`;
  };

  await expect.poll(() => ask('/readyz'), PATIENTLY).toBe('200 ok');
  gate.cut();
  await expect.poll(() => ask('/readyz'), PATIENTLY).toBe('503 No answer from Redis.');
  expect(await ask('/healthz')).toBe('200 ok');
  gate.open();
  await expect.poll(() => ask('/readyz'), PATIENTLY).toBe('200 ok');
  await expect(serveHealth(runtime, port)).rejects.toMatchObject({ code: 'cannot-listen' });
});
