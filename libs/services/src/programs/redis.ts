import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { candidates, type Program } from './program.ts';

async function suitsBullMq(server: string): Promise<boolean> {
  const { stdout } = await promisify(execFile)(server, ['--version']).catch(() => ({ stdout: '' }));
  const [, major, minor] = /v=(\d+)\.(\d+)/.exec(stdout) ?? [];
  return Number(major) > 6 || (Number(major) === 6 && Number(minor) >= 2);
}

export const REDIS: Program = {
  name: 'Redis 6.2 or later (or Valkey)',
  packages: { conda: ['valkey-server'], brew: ['valkey'], apt: ['redis-server'] },
  async find(folders) {
    for (const server of candidates(folders, ['redis-server', 'valkey-server'])) {
      if (await suitsBullMq(server)) return server;
    }
    return undefined;
  },
};
