/** Requests to a publisher. The URL and the headers may hold keys: they never leave the process that reads them. */
export interface Source {
  /** A URL, or an absolute path. */
  location: string;
  headers: Record<string, string>;
}

export interface HttpFeed {
  kind: 'http';
  id: string;
  url: string;
  headers: Record<string, string>;
  /** Null follows the server's `Cache-Control`. */
  intervalSeconds: number | null;
}

export interface MqttFeed {
  kind: 'mqtt';
  id: string;
  url: string;
  topics: string[];
  username: string | null;
  password: string | null;
}

/** A feed that a replay plays in; no worker fetches it. */
export interface RecordedFeed {
  kind: 'recording';
  id: string;
}

export type FeedConfig = HttpFeed | MqttFeed | RecordedFeed;

export interface NetworkConfig {
  id: string;
  name: string | null;
  /** Anything but `live` is labelled wherever it is shown. */
  origin: 'live' | 'simulated' | 'replay' | 'stored';
  credit: string | null;
  /** For a network without a timetable. */
  timeZone: string | null;
  /** Service dates, as `YYYYMMDD`. */
  holidays?: string[] | undefined;
  gtfs: Source | null;
  /** An absolute path to a GeoJSON file. */
  areas: string | null;
  /** In the order listed, which decides where a trip counts when two feeds give it a delay. */
  feeds: FeedConfig[];
}

export interface PipelineConfig {
  shards: number;
  windowSeconds: number;
  heartbeatSeconds: number;
  evictAfterPolls: number;
}

/** Counted from when a row was written. Zero stores none. */
export interface RetentionConfig {
  trailsSeconds: number;
  positionsSeconds: number;
  archiveSeconds: number;
  windowsSeconds: number;
  hourlySeconds: number;
  visitsSeconds: number;
  diskBytes: number;
}

export interface ServerConfig {
  host: string;
  port: number;
  token: string | null;
  allowedHosts: string[];
  corsOrigins: string[];
  /** A MapLibre style URL; null draws the network alone. */
  basemap: string | null;
  /** Where people open Jaeger, for links to traces. */
  jaegerUrl: string | null;
}

export const WEBHOOK_TOPICS = ['feed', 'delay'] as const;

/** The URL and the secret never leave the process that reads them. */
export interface WebhookConfig {
  url: string;
  /** Base64, with or without `whsec_` before it. */
  secret: string;
  on: (typeof WEBHOOK_TOPICS)[number][];
  delaySeconds: number;
}

export interface StorageConfig {
  /** `s3://bucket/prefix` */
  url: string;
  /** For a server other than AWS's. */
  endpoint: string | null;
}

export interface Config {
  networks: NetworkConfig[];
  pipeline: PipelineConfig;
  /** By host name, with or without a port. */
  hosts: Record<string, { requestsPerMinute: number }>;
  retention: RetentionConfig;
  /** Where the archive and the Parquet files go; null for the data directory and the database. */
  storage: StorageConfig | null;
  server: ServerConfig;
  notify: WebhookConfig[];
  /** When the file was last changed. During a rolling change, only the newest config reconciles. */
  revisionMs: number;
  /** Secrets that the fields above do not show as such: values taken from the environment, and service passwords. */
  secrets: string[];
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** A live network, with nothing but what is given. */
export function networkWith(given: Pick<NetworkConfig, 'id' | 'feeds'> & Partial<NetworkConfig>): NetworkConfig {
  return { name: null, origin: 'live', credit: null, timeZone: null, holidays: [], gtfs: null, areas: null, ...given };
}
