import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError, messageOf } from '@linepulse/base';
import type { Running } from '@linepulse/engine';
import { type Runtime, whyNotReady } from '@linepulse/pipeline';

async function answerTo(path: string | undefined, runtime: Runtime): Promise<[status: number, text: string]> {
  if (path === '/healthz') return [200, 'ok'];
  if (path !== '/readyz') return [404, 'There are only /healthz and /readyz.'];
  const reason = await whyNotReady(runtime);
  return reason ? [503, reason] : [200, 'ok'];
}

/** Answers on the worker's own thread and through its own connections, so a stuck or cut-off worker fails the check. */
export async function serveHealth(runtime: Runtime, port: number, host = '127.0.0.1'): Promise<Running> {
  const server = createServer(async (request, response) => {
    const [status, text] = await answerTo(request.url, runtime);
    response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${text}\n`);
  });
  await once(server.listen(port, host), 'listening').catch((error) => {
    const message = `Cannot listen on ${host}, port ${port}: ${messageOf(error)}`;
    throw new InputError('cannot-listen', message, 'Check --health-port and --host.');
  });
  runtime.log.info(`Health checks are on port ${(server.address() as AddressInfo).port}`);
  return { stop: async () => void server.close() };
}
