import type { z } from 'zod';
import type { Config, Environment } from './config.ts';
import { checked } from './mistakes.ts';
import type { WrittenSettings } from './schema.ts';
import * as values from './values.ts';
import { variable } from './variables.ts';

const DEFAULT_HOST = '127.0.0.1';
const DEFAULT_PORT = 8080;

/** Everything around the networks. The file wins over the environment, and the environment over the defaults. */
export function resolveSettings(
  { pipeline, hosts, retention, storage, server, notify }: WrittenSettings,
  env: Environment,
): Pick<Config, 'pipeline' | 'hosts' | 'retention' | 'storage' | 'server' | 'notify'> {
  function fromEnv<Value>(name: string, schema: z.ZodType<Value>): Value | null {
    const typed = variable(env, name);
    return typed === undefined ? null : checked(name, schema, typed);
  }

  return {
    pipeline: {
      shards: pipeline.shards,
      windowSeconds: pipeline.window,
      heartbeatSeconds: pipeline.heartbeat,
      evictAfterPolls: pipeline.evictAfterPolls,
    },
    hosts: Object.fromEntries(Object.entries(hosts).map(([host, budget]) => [host.toLowerCase(), budget])),
    retention: {
      trailsSeconds: retention.trails,
      positionsSeconds: retention.positions,
      archiveSeconds: retention.archive,
      windowsSeconds: retention.windows,
      hourlySeconds: retention.hourly,
      visitsSeconds: retention.visits,
      diskBytes: retention.disk,
    },
    storage: storage ? { url: storage.url, endpoint: storage.endpoint ?? null } : null,
    notify: notify.map(({ delay, ...webhook }) => ({ ...webhook, delaySeconds: delay })),
    server: {
      ...server,
      host: server.host ?? fromEnv('LINEPULSE_HOST', values.listenAddress) ?? DEFAULT_HOST,
      port: server.port ?? fromEnv('LINEPULSE_PORT', values.port) ?? DEFAULT_PORT,
      token: server.token ?? fromEnv('LINEPULSE_TOKEN', values.token),
      jaegerUrl: server.jaegerUrl ?? fromEnv('LINEPULSE_JAEGER_URL', values.httpUrl),
    },
  };
}
