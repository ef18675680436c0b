import { type AddressInfo, isIPv6 } from 'node:net';
import { InputError, messageOf } from '@linepulse/base';
import { every, type Running } from '@linepulse/engine';
import { type Runtime, redisFault } from '@linepulse/pipeline';
import { QUEUES_PATH } from './safety/token.ts';
import { createServer } from './server.ts';

export interface RunningApi extends Running {
  /** Where to reach it from this machine, with no slash at the end. */
  url: string;
  /** The admin pages. It carries a token that was made up, and never one from the config, which is a secret. */
  queuesUrl: string;
}

const PROBE_EVERY_MS = 5_000;
const EVERY_ADDRESS = ['0.0.0.0', '::'];

export async function startApi(runtime: Runtime, { printsLink = true } = {}): Promise<RunningApi> {
  const { host, port } = runtime.config.server;
  const { app, token } = await createServer(runtime);
  let search = '';
  try {
    if (token.isMadeUp) search = `?token=${await token.read()}`;
    await app.listen({ host, port });
  } catch (error) {
    await app.close();
    throw explained(error, host, port);
  }
  const name = EVERY_ADDRESS.includes(host) ? 'localhost' : host;
  const url = `http://${isIPv6(name) ? `[${name}]` : name}:${(app.server.address() as AddressInfo).port}`;
  runtime.log.info(`The API is at ${url}`);
  const queuesUrl = url + QUEUES_PATH + search;
  // Not through the logger, which keeps secrets out of what it writes.
  if (printsLink && token.isMadeUp) process.stderr.write(`Admin pages: ${queuesUrl}\n`);
  // The API mostly reads, and only a write shows that its Redis has become a replica.
  const probing = every(PROBE_EVERY_MS, 'Probing Redis', runtime.log, () => redisFault(runtime));
  return { url, queuesUrl, stop: () => probing.stop().then(() => app.close()) };
}

function explained(error: unknown, host: string, port: number): unknown {
  if (!(error instanceof Error && 'syscall' in error && 'code' in error)) return error;
  if (error.code === 'EADDRINUSE') {
    const advice = 'Stop the program that holds it, or choose another with --port.';
    return new InputError('port-in-use', `Port ${port} is already in use.`, advice);
  }
  const advice = 'Give server.host an address of this machine, and --port a port that this user may open.';
  return new InputError('cannot-listen', `Cannot listen on ${host}, port ${port}: ${messageOf(error)}`, advice);
}
