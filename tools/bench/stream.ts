import { at, range } from '@linepulse/base';
import { readSourceStatus } from '@linepulse/pipeline';
import { freePort } from '../testing/services/ports.ts';
import { simulatedFeed } from './harness/inputs.ts';
import { medians, percentile } from './harness/measure.ts';
import { FEED, installFeed, SNAPSHOTS } from './harness/played-feed.ts';
import type { Benchmark, Figure } from './harness/report.ts';
import { startRig, until } from './harness/rig.ts';
import { listen } from './live/listen.ts';

const FILTERED_CLIENTS = 1_000;
const QUIET_MS = 500;

const figuresOf = (what: string, { p95, messages }: { p95: number; messages: number }): Figure[] => [
  { what, value: p95, unit: 'ms', target: { below: 1_000 } },
  { what: '  messages for each snapshot', value: messages, unit: '' },
];

const stream: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000, SNAPSHOTS);
  const [rig, port] = [await startRig(defer), await freePort()];
  const feed = await installFeed(defer, rig, timetable, bodies, { port });
  defer(feed.stop);
  await feed.play(bodies.splice(0, 1));

  const url = `http://127.0.0.1:${port}/api/v1/networks/${FEED.network}/changes`;
  let arrivalsMs: number[] = [];
  const note = (json: Buffer) => json.includes('"keepalive"') || arrivalsMs.push(Date.now());
  const measure = () =>
    medians({ warmUps: 2, runs: 5 }, async () => {
      const { bytes } = at(bodies.splice(0, 1), 0);
      arrivalsMs = [];
      await feed.answer({ body: bytes });
      await feed.drained(FEED.network);
      await until('the last message', () => Date.now() - (arrivalsMs.at(-1) ?? Infinity) > QUIET_MS);
      const receivedAtMs = Number((await readSourceStatus(feed.broker, FEED)).acceptedAtMs) - feed.clockOffsetMs;
      return { p95: percentile(arrivalsMs, 0.95) - receivedAtMs, messages: arrivalsMs.length };
    });

  const state = await listen(defer, url, note);
  const alone = await measure();
  const lines = [...new Set(state.map((json) => JSON.parse(json).value.line))];
  for (const client of range(FILTERED_CLIENTS))
    await listen(defer, `${url}?line=${lines[client % lines.length]}`, note);
  return [
    ...figuresOf('From a body received to a WebSocket that takes all, p95', alone),
    ...figuresOf('The same with 1,000 more clients of one line each, p95', await measure()),
  ];
};

export default stream;
