import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Runtime } from '@linepulse/pipeline';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Problem } from '../http/problems.ts';
import { isLoopback } from './hosts.ts';

export const QUEUES_PATH = '/admin/queues';
const COOKIE = 'linepulse_token';
const TOKEN_BYTES = 24;

// Digests have one length, so the comparison does not give the token's away either.
const digest = (text: string) => createHash('sha256').update(text).digest();
const isSame = (a: string, b: string) => timingSafeEqual(digest(a), digest(b));

const cookieOf = ({ headers }: FastifyRequest): string =>
  Buffer.from(
    new RegExp(`(?:^|;\\s*)${COOKIE}=([\\w-]+)`).exec(headers.cookie ?? '')?.[1] ?? '',
    'base64url',
  ).toString();

const bearerOf = ({ headers }: FastifyRequest): string =>
  /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';

/** What the admin pages and every write ask for. */
export class AdminToken {
  constructor(
    readonly value: string,
    readonly isMadeUp: boolean,
  ) {}

  /** Throws a 401 unless the request has the token, as a bearer token or in the cookie. */
  demand(reply: FastifyReply): void {
    if (isSame(bearerOf(reply.request), this.value) || isSame(cookieOf(reply.request), this.value)) return;
    reply.header('www-authenticate', 'Bearer');
    const ways = `Open ${QUEUES_PATH}?token=TOKEN, or send "Authorization: Bearer TOKEN".`;
    throw new Problem(
      401,
      'token-needed',
      `This needs the token: server.token, or the one printed at start-up. ${ways}`,
    );
  }

  /** Trades a link that carries the token for a cookie, so that it leaves the address bar. Says whether it answered. */
  redeemLink(reply: FastifyReply): boolean {
    const given = new URLSearchParams(reply.request.url.split('?')[1]?.replaceAll('+', '%2B')).get('token');
    if (given === null || !isSame(given, this.value)) return false;
    const cookie = `${COOKIE}=${Buffer.from(this.value).toString('base64url')}; Path=/admin; HttpOnly; SameSite=Lax`;
    reply.header('set-cookie', cookie).header('cache-control', 'no-store').redirect(QUEUES_PATH, 303);
    return true;
  }
}

/** The config's token; else, where other machines can reach the server, one that the replicas agree on in Redis. */
export async function adminTokenFor({ config, broker }: Runtime): Promise<AdminToken | null> {
  const { token, host, allowedHosts } = config.server;
  if (token !== null) return new AdminToken(token, false);
  // A further host name means a proxy, which brings other machines' requests to loopback.
  if (isLoopback(host) && allowedHosts.length === 0) return null;
  const key = `${broker.prefix}:admin-token`;
  const proposal = randomBytes(TOKEN_BYTES).toString('base64url');
  await broker.redis.set(key, proposal, 'NX');
  return new AdminToken((await broker.redis.get(key)) ?? proposal, true);
}
