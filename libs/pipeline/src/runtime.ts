import { getOrCreate } from '@linepulse/base';
import type { Config, NetworkConfig } from '@linepulse/config';
import type { Running } from '@linepulse/engine';
import type { Clock } from '@linepulse/model';
import { Database, type DatabaseUpgrade, type FileStore, openBucket } from '@linepulse/store';
import type { Logger } from '@linepulse/telemetry';
import { Broker, type BrokerOptions } from './broker.ts';
import { Timetables } from './timetables.ts';

/** What a role is given. Roles in one process share it. */
export interface Runtime {
  config: Config;
  clock: Clock;
  log: Logger;
  /** Takes the config's secrets out of text that is about to be stored or shown. */
  redact(text: string): string;
  dataDir: string;
  /** Which services keep their data in the data directory. */
  embedded?: { redis: boolean; database: boolean };
  /** The bucket, if the config names one. */
  fileStore?: FileStore | undefined;
  broker: Broker;
  db: Database;
  /** Where a replay gathers the visits that are to replace stored ones. */
  stagingDb?: Database;
  timetables: Timetables;
  close(): Promise<void>;
}

export type Role = (runtime: Runtime) => Promise<Running>;

export interface RuntimeOptions extends Pick<Runtime, 'config' | 'clock' | 'log' | 'redact' | 'dataDir' | 'embedded'> {
  redisUrl: string;
  redisPrefix: string;
  databaseUrl: string;
  upgradeDatabase?: DatabaseUpgrade;
  upgradeRedis?: BrokerOptions['upgradeRedis'];
}

/** Connects to Redis at once, and to the database when it is first needed. */
export async function openRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { redisUrl, redisPrefix, databaseUrl, upgradeRedis, upgradeDatabase, ...given } = options;
  const fileStore = given.config.storage ? await openBucket(given.config.storage) : undefined;
  const broker = await Broker.open({ url: redisUrl, prefix: redisPrefix, upgradeRedis, ...given });
  const db = new Database(databaseUrl, upgradeDatabase);
  const close = async () => {
    await Promise.all([broker.close(), db.close()]);
    fileStore?.close();
  };
  return { ...given, broker, db, fileStore, timetables: new Timetables({ ...given, broker, db }), close };
}

/** Undefined for a network that only another process's config knows. */
export const networkOf = ({ config }: Pick<Runtime, 'config'>, id: string): NetworkConfig | undefined =>
  config.networks.find((network) => network.id === id);

const feedOrders = new WeakMap<NetworkConfig['feeds'], string[]>();

/** The network's feeds, as the config lists them. It is the same array each time, so that `byFeedOrder` ranks it once. */
export function feedOrderOf(runtime: Runtime, network: string): string[] {
  const feeds = networkOf(runtime, network)?.feeds ?? [];
  return getOrCreate(feedOrders, feeds, () => feeds.map(({ id }) => id));
}
