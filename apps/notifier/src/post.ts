import { createHmac } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import type { WebhookConfig } from '@linepulse/config';
import { toSeconds } from '@linepulse/model';
import { Agent } from 'undici';
import manifest from '../../../package.json' with { type: 'json' };

export interface Outcome {
  /** Null where no answer came. */
  status: number | null;
  /** Such as "answered 500". It quotes nothing: a library's error or the receiver's page may repeat the URL. */
  words: string;
  retryAfterMs: number;
}

/** As Standard Webhooks 1.0 has them. */
function signatureHeaders(secret: string, id: string, body: string, nowMs: number) {
  const timestamp = String(toSeconds(nowMs));
  const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}

/** Makes one attempt. It follows no redirect, and reads nothing of the answer's body. */
export async function post(
  { url, secret }: WebhookConfig,
  { id, body }: { id: string; body: string },
  { nowMs, deadlineMs }: { nowMs: number; deadlineMs: number },
): Promise<Outcome> {
  const { origin, pathname, search, username, password } = new URL(url);
  const login = Buffer.from(percentDecode(`${username}:${password}`)).toString('base64');
  const headers = {
    'content-type': 'application/json',
    'user-agent': `Linepulse/${manifest.version}`,
    ...((username || password) && { authorization: `Basic ${login}` }),
    ...signatureHeaders(secret, id, body, nowMs),
  };
  const signal = AbortSignal.timeout(deadlineMs);
  // undici notices the signal only once it has connected.
  const agent = new Agent({ connect: { timeout: deadlineMs, autoSelectFamilyAttemptTimeout: 2_000 } });
  try {
    const answer = await agent.request({ method: 'POST', origin, path: pathname + search, headers, body, signal });
    answer.body.on('error', () => {}).destroy();
    const retryAfter = String(answer.headers['retry-after']);
    const retryAfterMs = (/^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - nowMs) || 0;
    return { status: answer.statusCode, words: `answered ${answer.statusCode}`, retryAfterMs };
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    const words = signal.aborted ? `gave no answer in ${deadlineMs / 1000} s` : `was not reached (${code ?? name})`;
    return { status: null, words, retryAfterMs: 0 };
  } finally {
    await agent.destroy();
  }
}
