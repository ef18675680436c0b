import { z } from 'zod';
import { WEBHOOK_TOPICS } from './config.ts';
import * as values from './values.ts';

export const DEFAULT_TOPIC = '/hfp/v2/journey/ongoing/#';

// Ids stand in URLs, Redis keys and file names.
const id = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w-]{0,63}$/,
    'is not a usable id. Use up to 64 of a-z, A-Z, 0-9, - and _, starting with a letter or digit.',
  );

export const isId = (text: string): boolean => id.safeParse(text).success;

const byId = <Entry extends z.ZodType>(noun: string, entry: Entry) =>
  z
    .record(id, entry, `is missing. Add it, with at least one ${noun} indented below.`)
    .refine((entries) => Object.keys(entries).length > 0, `is empty. Add at least one ${noun}.`);

const headers = z
  .record(z.string().regex(values.HEADER_NAME, 'is not a header name. Write Name: value.'), values.headerValue)
  .describe('Request headers, by name.');

/** Reports `key` on a feed of the other kind, whatever else is wrong with the feed. */
function onlyFor(isKind: (url: string) => boolean, key: string, advice: string) {
  const fits = (feed: { url: unknown }) => !(key in feed) || typeof feed.url !== 'string' || isKind(feed.url);
  return z.refine<{ url: unknown }>(fits, { path: [key], error: advice, when: ({ value }) => value instanceof Object });
}

const feed = z
  .strictObject({
    url: values.feedUrl.describe('GTFS-Realtime over http(s), or HFP over mqtt(s) or ws(s).'),
    interval: values.period.optional().describe("Time between polls. By default, the server's Cache-Control decides."),
    headers: headers.optional(),
    topics: z
      .array(values.topic)
      .min(1, 'is empty. List a topic, or remove the key.')
      .optional()
      .describe(`MQTT topic filters. By default, ${DEFAULT_TOPIC}.`),
    username: values.text.optional().describe('The MQTT user name, or that of HTTP Basic authentication.'),
    password: values.text.optional().describe('The password that goes with username.'),
  })
  .check(
    onlyFor(values.isHttpUrl, 'interval', 'does not apply to an MQTT feed, which is never polled. Remove it.'),
    onlyFor(values.isHttpUrl, 'headers', 'does not apply to an MQTT feed. Use username and password.'),
    onlyFor(values.isMqttUrl, 'topics', 'applies only to mqtt, mqtts, ws and wss URLs. Remove it.'),
  );

const network = z.strictObject({
  name: values.prose.optional().describe('The name shown to people.'),
  credit: values.prose.optional().describe('The attribution that the publisher asks for. {year} is the current year.'),
  origin: z
    .enum(['live', 'simulated'], 'is not an origin. Write live or simulated.')
    .optional()
    .describe('A simulated network is labelled as such wherever it is shown.'),
  timeZone: values.timeZone.optional().describe('The IANA time zone of a network without a timetable.'),
  holidays: z
    .array(values.date, 'must be a list of dates, such as [2026-12-25, 2026-12-26].')
    .optional()
    .describe('Service dates that count as a kind of day of their own.'),
  gtfs: z
    .union([values.urlOrPath, z.strictObject({ url: values.httpUrl, headers: headers.optional() })])
    .optional()
    .describe('The GTFS timetable: a URL, or the path of a zip or folder.'),
  areas: values.path.optional().describe('A GeoJSON file of districts. By default, hexagons.'),
  feeds: byId('feed', feed).describe('Realtime feeds, by id.'),
});

const pipeline = z.strictObject({
  shards: values.wholeNumber(1, 64).prefault(4).describe("How many aggregators share a network's lines."),
  window: values.windowLength.prefault('5m').describe('The length of a delay window. It divides an hour.'),
  heartbeat: values.period.prefault('60s').describe('How often an unchanged entity is published again.'),
  evictAfterPolls: values.wholeNumber(1, 10_000).prefault(30).describe('Polls until a missing entity is removed.'),
});

const hosts = z.record(
  z.string().regex(values.HOST_AND_PORT, 'is not a host name. Write it with no scheme or path, as in example.org.'),
  z.strictObject({
    requestsPerMinute: values.wholeNumber(1, 1_000_000).describe('Shared by all feeds on this host.'),
  }),
);

const retention = z.strictObject({
  trails: values.shortRetention.prefault('2h').describe('How long journey trails are kept.'),
  positions: values.shortRetention.prefault('24h').describe('How long vehicle positions are kept.'),
  archive: values.longRetention.prefault('7d').describe('How long raw feed bodies are kept.'),
  windows: values.longRetention.prefault('30d').describe('How long delay windows are kept.'),
  hourly: values.longRetention.prefault('400d').describe('How long hourly roll-ups are kept.'),
  visits: values.longRetention.prefault('400d').describe('How long stop visits are kept.'),
  disk: values.diskSize.prefault('20GB').describe('The cap on the data directory.'),
});

const storage = z.strictObject({
  url: values.bucketUrl.describe('A bucket and a folder in it, such as s3://bucket/linepulse.'),
  endpoint: values.httpUrl.optional().describe("The address of an S3 server other than AWS's."),
});

const server = z.strictObject({
  host: values.listenAddress.optional().describe('The address to listen on. By default, 127.0.0.1.'),
  port: values.port.optional().describe('The port to listen on; 0 takes a free one. By default, 8080.'),
  token: values.token.optional().describe('Guards the admin pages and every write.'),
  allowedHosts: z.array(values.hostName).prefault([]).describe('Further names under which the server is reached.'),
  corsOrigins: z.array(values.origin).prefault([]).describe('Sites whose pages may call the API.'),
  basemap: values.styleUrl
    .prefault('https://tiles.openfreemap.org/styles/positron')
    .describe('A MapLibre style URL, or off.'),
  jaegerUrl: values.httpUrl.optional().describe('Where people open Jaeger, for links to traces.'),
});

const webhook = z.strictObject({
  url: values.httpUrl.describe('Where messages are posted. It is treated as a secret.'),
  secret: values.signingSecret.describe('Signs each message, as in Standard Webhooks.'),
  on: z
    .array(z.enum(WEBHOOK_TOPICS, 'is not something to be told of. Write feed or delay.'))
    .min(1, 'is empty. List feed, delay or both.')
    .prefault([...WEBHOOK_TOPICS])
    .describe('feed: a feed fails or recovers. delay: a line falls behind or recovers.'),
  delay: values.delayLimit.prefault('10m').describe('The median delay at which a line is behind.'),
});

const webhooks = z
  .array(webhook)
  .max(20, 'has more than 20 webhooks. Remove some.')
  .refine((all) => new Set(all.map(({ url }) => url)).size === all.length, 'has the same url twice. Remove one.');

export const settingsSchema = z.strictObject({
  pipeline: pipeline.prefault({}).describe('How changes and windows are worked out.'),
  hosts: hosts.prefault({}).describe('Request budgets, by host name.'),
  retention: retention.prefault({}).describe('How long data is kept; off stores none.'),
  storage: storage.optional().describe('Where the archive and the Parquet files go. By default, the data directory.'),
  server: server.prefault({}).describe('The API and the web app.'),
  notify: webhooks.prefault([]).describe('Webhooks.'),
});

export const fileSchema = z
  .strictObject({
    networks: byId('network', network).describe('Transit networks, by the id that stands in URLs.'),
    ...settingsSchema.shape,
  })
  .refine(({ notify, retention }) => retention.windows > 0 || !notify.some(({ on }) => on.includes('delay')), {
    path: ['retention', 'windows'],
    error: 'is off, but a webhook is to be told of delays. Keep windows, or give the webhook "on: [feed]".',
  })
  .meta({ title: 'Linepulse configuration' });

export type WrittenFeed = z.output<typeof feed>;
export type WrittenNetwork = z.output<typeof network>;
export type WrittenSettings = z.output<typeof settingsSchema>;

export const jsonSchema = () => z.toJSONSchema(fileSchema, { io: 'input', target: 'draft-7' });
