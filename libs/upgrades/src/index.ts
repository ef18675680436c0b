/** Readers of what earlier releases stored. No other library knows an old format. */

export { releasedFolderOf } from './data-folder.ts';
export { upgradeDatabase9 } from './database-9.ts';
export { upgradeRedis3 } from './redis-3/index.ts';
