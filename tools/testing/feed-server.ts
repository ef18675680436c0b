import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Reply {
  /** 200 by default; 304 where the request repeats the reply's `etag` or `last-modified` header. */
  status?: number;
  /** Names in lower case. */
  headers?: Record<string, string | string[]>;
  body?: Uint8Array | string;
  delayMs?: number;
  /**
   * `silent` never answers. `stall` sends half of the body and then nothing; `cut` sends half and hangs up.
   * `trickle` sends a byte every 50 ms.
   */
  fault?: 'silent' | 'stall' | 'cut' | 'trickle';
}

export interface SeenRequest {
  path: string;
  /** The path with its query. */
  url: string;
  headers: IncomingHttpHeaders;
  atMs: number;
  /** Null until the answer has begun. */
  status: number | null;
  isOpen: boolean;
}

/** `index` counts the requests for the path since `serve` was called, from 0. */
export type Responder = (request: SeenRequest, index: number) => Reply | Promise<Reply>;

export interface FeedServer {
  url(path: string): string;
  /** Answers with each reply in turn and then repeats the last. Gives the path's URL. Other paths are 404. */
  serve(path: string, ...script: (Reply | Responder)[]): string;
  /** What was asked so far, of one path or of all. */
  requests(path?: string): SeenRequest[];
  forgetRequests(): void;
  /** Hangs up on everyone, and keeps listening. */
  dropConnections(): void;
  close(): Promise<void>;
}

function isUnchanged({ headers: asked }: SeenRequest, { headers = {} }: Reply): boolean {
  if (asked['if-none-match']) return asked['if-none-match'] === headers.etag;
  return asked['if-modified-since'] !== undefined && asked['if-modified-since'] === headers['last-modified'];
}

async function send(reply: Reply, request: SeenRequest, response: ServerResponse): Promise<void> {
  if (reply.delayMs) await sleep(reply.delayMs, null, { ref: false });
  if (reply.fault === 'silent') return;
  request.status = reply.status ?? (isUnchanged(request, reply) ? 304 : 200);
  const body = request.status === 304 ? Buffer.alloc(0) : Buffer.from(reply.body ?? '');
  const hasLength = request.status !== 304 && !reply.headers?.['transfer-encoding'];
  response.writeHead(request.status, { ...(hasLength && { 'content-length': body.length }), ...reply.headers });

  if (reply.fault === 'stall' || reply.fault === 'cut') {
    response.write(body.subarray(0, body.length >> 1), () => reply.fault === 'cut' && response.destroy());
  } else if (reply.fault === 'trickle') {
    for (let sent = 0; sent < body.length && request.isOpen; sent++) {
      response.write(body.subarray(sent, sent + 1));
      await sleep(50);
    }
    response.end();
  } else {
    response.end(body);
  }
}

/** A publisher on a free loopback port that does as the test says. With a key and a certificate it speaks HTTPS. */
export async function startFeedServer(tls?: { key: string; cert: string }): Promise<FeedServer> {
  const scripts = new Map<string, (request: SeenRequest) => Reply | Promise<Reply>>();
  const seen: SeenRequest[] = [];

  async function answer({ url = '/', headers }: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = url.replace(/\?.*/, '');
    const request: SeenRequest = { path, url, headers, atMs: Date.now(), status: null, isOpen: true };
    seen.push(request);
    response.once('close', () => {
      request.isOpen = false;
    });
    await send((await scripts.get(path)?.(request)) ?? { status: 404 }, request, response);
  }

  const server = tls ? createSecureServer(tls, answer) : createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = server.address();
  if (address === null || typeof address === 'string') throw new Error('The feed server has no port');
  const url = (path: string) => `${tls ? 'https' : 'http'}://127.0.0.1:${address.port}${path}`;

  return {
    url,
    serve(path, ...script) {
      let count = 0;
      scripts.set(path, (request) => {
        const index = count++;
        const step = script[Math.min(index, script.length - 1)] ?? {};
        return typeof step === 'function' ? step(request, index) : step;
      });
      return url(path);
    },
    requests: (path) => seen.filter((request) => path === undefined || request.path === path),
    forgetRequests: () => void seen.splice(0),
    dropConnections: () => server.closeAllConnections(),
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}
