import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Runtime } from '@linepulse/pipeline';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Problem } from '../http/problems.ts';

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
  #value: string;
  readonly isMadeUp: boolean;

  constructor(private readonly runtime: Runtime) {
    const { token } = runtime.config.server;
    this.isMadeUp = token === null;
    this.#value = token ?? randomBytes(TOKEN_BYTES).toString('base64url');
  }

  /** The config's token, else one that the replicas agree on in Redis, also after Redis was emptied. */
  async read(): Promise<string> {
    if (!this.isMadeUp) return this.#value;
    const { redis, prefix } = this.runtime.broker;
    const key = `${prefix}:admin-token`;
    if (!(await redis.exists(key))) await redis.set(key, this.#value, 'NX');
    this.#value = (await redis.get(key)) ?? this.#value;
    return this.#value;
  }

  /** Whether the request has the token, as a bearer token or in the cookie. */
  async isCarriedBy(request: FastifyRequest): Promise<boolean> {
    const shown = [bearerOf(request), cookieOf(request)].filter(Boolean);
    const value = shown.length > 0 ? await this.read() : '';
    return shown.some((given) => isSame(given, value));
  }

  /** Throws a 401 unless the request has the token. */
  async demand(reply: FastifyReply): Promise<void> {
    if (await this.isCarriedBy(reply.request)) return;
    reply.header('www-authenticate', 'Bearer');
    const ways = `Open ${QUEUES_PATH}?token=TOKEN, or send "Authorization: Bearer TOKEN".`;
    throw new Problem(
      401,
      'token-needed',
      `This needs the token: server.token, or the one printed at start-up. ${ways}`,
    );
  }

  /** Trades a link that carries the token for a cookie, so that it leaves the address bar. Says whether it answered. */
  async redeemLink(reply: FastifyReply): Promise<boolean> {
    const given = new URLSearchParams(reply.request.url.split('?')[1]?.replaceAll('+', '%2B')).get('token');
    if (given === null || !isSame(given, await this.read())) return false;
    const cookie = `${COOKIE}=${Buffer.from(given).toString('base64url')}; Path=/admin; HttpOnly; SameSite=Lax`;
    reply.header('set-cookie', cookie).header('cache-control', 'no-store').redirect(QUEUES_PATH, 303);
    return true;
  }
}
