import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '@linepulse/config';
import { openRuntime, type Runtime } from '@linepulse/pipeline';
import { startServices } from '@linepulse/services';
import { createCity } from '@linepulse/simulator';
import { startFeedServer } from '../../testing/feed-server.ts';
import { startRedis } from '../../testing/services/redis.ts';
import { adoptTimetable, pollRapidly, runtimeOptions } from '../installation.ts';
import { START, Tape } from '../recording.ts';
import type { Scope } from '../scope.ts';

export const NETWORK = 'town';
export const POLL_SECONDS = 150;

/** A protobuf field that no reader knows (number 1000), with 49,152 bytes that do not compress, to fill the archive. */
const BALLAST = Buffer.concat([Buffer.from([0xc2, 0x3e, 0x80, 0x80, 0x03]), randomBytes(49_152)]);

/** A small city that is as busy by night as by day, on the embedded database, with a clock that follows its feeds. */
export async function openTown(scope: Scope): Promise<{ runtime: Runtime; tapes: Tape[] }> {
  const folder = scope.folder();
  const city = createCity({ lines: 4, vehicles: 12, quietNights: false });
  const server = scope.keep(await startFeedServer());
  const tapes = Object.entries({ trips: city.tripUpdates, vehicles: city.vehiclePositions }).map(
    ([feed, body]) =>
      new Tape(server, { network: NETWORK, feed }, (index) =>
        Buffer.concat([body(START + index * POLL_SECONDS), BALLAST]),
      ),
  );
  // The server's record of requests would be this process's largest leak.
  const clearing = setInterval(server.forgetRequests, 1_000);
  scope.onEnd(() => clearInterval(clearing));

  const feeds = Object.fromEntries(tapes.map(({ ref, url }) => [ref.feed, { url }]));
  const file = { networks: { [NETWORK]: { gtfs: `${NETWORK}.zip`, feeds } }, server: { port: 0, basemap: 'off' } };
  writeFileSync(join(folder, 'linepulse.yaml'), JSON.stringify(file));
  const options = runtimeOptions(loadConfig(join(folder, 'linepulse.yaml'), {}), join(folder, '.linepulse'));
  pollRapidly(options.config);

  const env = { REDIS_URL: scope.keep(await startRedis()).url };
  const services = scope.keep(await startServices({ ...options, env }));
  const startedAtMs = Date.now();
  const playedSeconds = () => Math.max(...tapes.map(({ index }) => index)) * POLL_SECONDS;
  // It also runs between two snapshots, or no poll would ever fall due.
  const clock = () => (START + playedSeconds()) * 1000 + Date.now() - startedAtMs;
  const runtime = scope.keep(await openRuntime({ ...options, ...services, clock, redisPrefix: 'linepulse' }));
  await adoptTimetable(runtime, folder, NETWORK, city);
  return { runtime, tapes };
}
