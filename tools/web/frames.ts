import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright-core';

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds: its start, its length, and the CPU time that its thread spent in it. */
  ts: number;
  dur?: number;
  tdur?: number;
}

const SCRIPT_EVENTS = new Set(['FunctionCall', 'RunMicrotasks']);

export interface Trace {
  /** For each, the milliseconds of CPU that all script on the page's thread took since the one before. */
  frames: number[];
  messages: number;
  seconds: number;
}

export async function traceFrames(browser: Browser, seconds: number): Promise<Trace> {
  await browser.startTracing(undefined, { categories: ['devtools.timeline', 'v8.execute'] });
  await sleep(seconds * 1000);
  const events: TraceEvent[] = JSON.parse((await browser.stopTracing()).toString()).traceEvents;

  const main = events.find(({ name }) => name === 'FireAnimationFrame');
  const frames: number[] = [];
  let spentMs = 0;
  let countedUntil = 0;
  const inOrder = events.filter(({ pid, tid }) => pid === main?.pid && tid === main.tid).sort((a, b) => a.ts - b.ts);
  for (const { name, ts, dur = 0, tdur = dur } of inOrder) {
    // A frame is over when the browser has laid it out.
    if (name === 'PrePaint') {
      frames.push(spentMs);
      spentMs = 0;
    } else if (SCRIPT_EVENTS.has(name) && ts >= countedUntil) {
      spentMs += tdur / 1000;
      countedUntil = ts + dur;
    }
  }
  const frameTimes = inOrder.filter(({ name }) => name === 'PrePaint').map(({ ts }) => ts / 1e6);
  return {
    frames,
    messages: events.filter(({ name }) => name === 'WebSocketReceive').length,
    seconds: (frameTimes.at(-1) ?? seconds) - (frameTimes[0] ?? 0),
  };
}
