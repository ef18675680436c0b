import type { Config } from '@linepulse/config';
import type { Runtime } from '@linepulse/pipeline';

export interface UpOptions {
  config?: string;
  feed?: string[];
  header?: string[];
  gtfs?: string;
  areas?: string;
  preset?: string;
  replay?: string[];
  offline?: boolean;
  speed?: number;
  sameCity?: boolean;
  port?: number;
  dataDir: string;
}

/** What `up` runs on. */
export interface Source {
  config: Config;
  /** Where in the data directory its data goes. */
  folder: string;
  /** Added to the prefix of the Redis keys, for data that must stay apart from real data. */
  prefixSuffix?: string;
  /** Runs once the workers and the API are up, and before any feed is polled. */
  prepare?(runtime: Runtime): Promise<void>;
  /** Runs beside the workers, to its own end. */
  drive?(runtime: Runtime, services: { databaseUrl: string }): Promise<void>;
}
