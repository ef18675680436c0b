import pg from 'pg';

/** Options for the embedded services, with a log that the test can read. */
export function embeddedOptions(dataDir: string) {
  const lines: string[] = [];
  const note = (line: string) => void lines.push(line);
  const env: NodeJS.ProcessEnv = { ...process.env, REDIS_URL: '', DATABASE_URL: '' };
  return { dataDir, env, lines, log: { debug: note, info: note, warn: note } };
}

export function childPid(lines: string[], name: 'Redis' | 'The database'): number {
  const line = lines.findLast((line) => line.startsWith(`${name} runs as process`));
  if (!line) throw new Error(`${name} has not been started`);
  return Number(line.split(' ').at(-1));
}

/** One statement on a connection of its own. */
export async function query(url: string, sql: string) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}
