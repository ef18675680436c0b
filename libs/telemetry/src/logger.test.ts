import { PassThrough } from 'node:stream';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { createLogger } from './logger.ts';
import { currentTraceParent, inSpan } from './spans.ts';
import { startTracing } from './tracing.ts';

const tracing = await startTracing('test');
afterAll(tracing.stop);

function capture(isTTY: boolean) {
  const destination = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY });
  const log = createLogger({ destination, redact: (text) => text.replaceAll('k-123', '***') });
  return { log, written: (): string => destination.read() ?? '' };
}

it('carries the trace id, also where the trace came through Redis and nothing is exported', async () => {
  const { log, written } = capture(false);
  const parent = await inSpan('poll', { network: 'city', parent: null }, async () => currentTraceParent());
  await inSpan('diff', { network: 'city', parent }, async () => log.info('committed'));
  expect(JSON.parse(written())).toMatchObject({ msg: 'committed', traceId: parent?.split('-')[1] });
});

it('keeps secrets out of messages, fields and errors', () => {
  const { log, written } = capture(false);
  log.error({ url: '/?token=k-123', err: new Error('bad key k-123') }, 'k-123 was refused');
  expect(written()).toMatch(/^(?!.*k-123).*\*\*\* was refused/s);
});

it('writes sentences on a terminal, which feed text cannot steer', async () => {
  const { log, written } = capture(true);
  log.warn('Stop \u001b[2JMill\rRoad');
  await expect.poll(written).toContain('Stop  [2JMill Road');
});

it('takes LOG_LEVEL as people spell it, and names the levels for one that it does not know', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('LOG_LEVEL', 'WARNING');
  expect(createLogger().level).toBe('warn');
  vi.stubEnv('LOG_LEVEL', 'loud');
  expect(createLogger).toThrow('LOG_LEVEL is "loud"');
});
