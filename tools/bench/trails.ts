import { configFor } from '@linepulse/config';
import { Commit } from '@linepulse/engine';
import { newFeedState } from '@linepulse/formats';
import { diffHfp, HfpReader } from '@linepulse/formats/hfp';
import { HOUR, MINUTE } from '@linepulse/model';
import { Broker } from '@linepulse/pipeline';
import { appendToTrail, follow, newFollowed, newFollowingState } from '@linepulse/statistics/positions';
import { createLogger } from '@linepulse/telemetry';
import { startRestartableRedis } from '../testing/services/redis.ts';
import type { Benchmark } from './harness/report.ts';
import { cityFor, HELSINKI_PEAK } from './live/traffic.ts';

const VEHICLES = 48;
const START = Date.parse('2027-03-10T06:00:00Z') / 1000;
/** Longer than trails are kept, so that as many expire as are added. */
const END = START + 3 * HOUR;

/** Hours pass here in seconds, so it notes when each key would expire. */
class TimedCommit extends Commit {
  constructor(private readonly onExpiry: (key: string, seconds: number) => void) {
    super();
  }

  override add(...[name, key, ...args]: Parameters<Commit['add']>): this {
    if (name === 'EXPIRE') this.onExpiry(key, Number(args[0]));
    return super.add(name, key, ...args);
  }
}

/** A few vehicles go through the pure cores into a real Redis. Every key is one trip's, so the size scales. */
const trails: Benchmark = async (defer) => {
  const redis = await startRestartableRedis();
  defer(redis.stop);
  const log = createLogger({ level: 'silent' });
  const broker = await Broker.open({ url: redis.url, prefix: 'linepulse', log });
  defer(() => broker.close());
  const { pipeline, retention } = configFor([], {});
  const city = cityFor(VEHICLES);
  const [reader, differ, following] = [new HfpReader(city.timeZone), newFeedState(), newFollowingState()];

  const expiresAt = new Map<string, number>();
  let published = 0;
  for (let from = START; from < END; from += MINUTE) {
    const messages = [...city.hfpMessages(from, from + MINUTE)];
    published += messages.length;
    const raw = messages.map(({ time, topic, payload }) => ({ receivedAtMs: time * 1000, topic, body: payload }));
    const followed = newFollowed();
    for (const { publication } of diffHfp(differ, reader.read(raw, []), pipeline)) {
      follow(following, 'hfp', publication, ['hfp'], followed);
    }
    const commit = new TimedCommit((key, seconds) => expiresAt.set(key, from + MINUTE + seconds));
    for (const update of followed.trails) {
      appendToTrail(commit, broker.keys('helsinki'), update, retention.trailsSeconds);
    }
    await commit.run(broker.redis);
  }

  let bytes = 0;
  for (const [key, time] of expiresAt) if (time >= END) bytes += Number(await broker.redis.memory('USAGE', key));
  const scale = HELSINKI_PEAK / (published / (END - START));
  return [
    {
      what: 'Two hours of trails at 1,650 messages a second',
      value: (bytes * scale) / 1e6,
      unit: 'MB',
      target: { atMost: 90 },
    },
    { what: '  scaled up from a run this many times smaller', value: scale, unit: '×' },
  ];
};

export default trails;
