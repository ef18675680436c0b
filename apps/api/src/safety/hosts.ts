import { isIP } from 'node:net';
import type { ServerConfig } from '@linepulse/config';

const parse = (url: string): URL | null => (URL.canParse(url) ? new URL(url) : null);

/**
 * A page can point a name of its own at this machine, and so become the server's own origin. It cannot do that with
 * an address, with `localhost`, or with a name that the operator controls.
 */
export function isOwnHost(header: string, { host, allowedHosts }: ServerConfig): boolean {
  const name = /[@/\\]/.test(header) ? undefined : parse(`http://${header}`)?.hostname;
  if (name === undefined) return false;
  if (isIP(name.replace(/^\[|\]$/g, '')) || name === 'localhost' || name.endsWith('.localhost')) return true;
  return name === host || allowedHosts.includes(name) || allowedHosts.includes(header.toLowerCase());
}

/** Whether a page of this origin is one that the server gave out, directly or through a proxy. */
export function isOwnOrigin(origin: string, hostHeader: string, { allowedHosts }: ServerConfig): boolean {
  const page = parse(origin);
  if (!page?.protocol.startsWith('http')) return false;
  return [hostHeader, ...allowedHosts].some((host) => parse(`${page.protocol}//${host}`)?.host === page.host);
}
