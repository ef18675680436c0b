import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright-core';
import { DESKTOP } from './browser.ts';

export interface BarePage {
  evaluate<Value>(expression: string): Promise<Value>;
  until(expression: string): Promise<void>;
  /** What is left of its heap after a collection. */
  heapMb(): Promise<number>;
}

/**
 * A page that Playwright does not watch. It has a copy of every WebSocket message of its own pages sent to it, which
 * costs several times what the app does with them.
 */
export async function openBarePage(browser: Browser, url: string): Promise<BarePage> {
  const session = await browser.newBrowserCDPSession();
  const { targetId } = await session.send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await session.send('Target.attachToTarget', { targetId, flatten: false });
  const replies = new EventEmitter();
  session.on('Target.receivedMessageFromTarget', ({ message }) => {
    const reply = JSON.parse(message);
    replies.emit(String(reply.id), reply);
  });

  let lastId = 0;
  async function send(method: string, params?: object) {
    const id = ++lastId;
    const replied = once(replies, String(id));
    await session.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id, method, params }) });
    const [{ result, error }] = await replied;
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  const evaluate = async (expression: string) => (await send('Runtime.evaluate', { expression })).result.value;

  await send('Emulation.setDeviceMetricsOverride', { ...DESKTOP.viewport, deviceScaleFactor: 1, mobile: false });
  await send('Page.navigate', { url });
  return {
    evaluate,
    async until(expression) {
      while (!(await evaluate(expression))) await sleep(250);
    },
    async heapMb() {
      await send('HeapProfiler.collectGarbage');
      return (await send('Runtime.getHeapUsage')).usedSize / 1e6;
    },
  };
}
