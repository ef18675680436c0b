import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Certificate, makeCertificate } from '@linepulse/tools/testing/certificates';
import { startFeedServer } from '@linepulse/tools/testing/feed-server';
import { expect, it, onTestFinished } from 'vitest';
import { networkError } from './errors.ts';

const address = '127.0.0.1';
const root = makeCertificate('Root');
const intermediate = makeCertificate('Intermediate', { issuer: root });
const leaf = makeCertificate('Feed', { issuer: intermediate, address });

/** Node reads the authorities that it trusts once, at its start, so these requests need a process of their own. */
async function outcomes(trusted: Certificate[], served: Certificate[], env = {}): Promise<unknown> {
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-tls-'));
  const servers = await Promise.all(served.map((certificate) => startFeedServer(certificate)));
  onTestFinished(async () => {
    await Promise.all([rm(folder, { recursive: true }), ...servers.map((server) => server.close())]);
  });
  const authorities = join(folder, 'authorities.pem');
  await writeFile(authorities, trusted.map(({ cert }) => cert).join(''));
  const script = `
    import { fetchBody } from '${new URL('./fetch.ts', import.meta.url)}';
    const outcome = (url) => fetchBody({ url, maxBytes: 100 }).then(({ bytes }) => String(bytes), (error) => error);
    console.log(JSON.stringify(await Promise.all(process.argv.slice(1).map(outcome))));`;
  const urls = servers.map((server) => server.serve('/feed', { body: 'good' }));
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--import', 'tsx', '--input-type=module', '--eval', script, ...urls],
    { env: { ...process.env, ...env, NODE_EXTRA_CA_CERTS: authorities } },
  );
  return JSON.parse(stdout);
}

it('says what is wrong with a certificate, even where the environment switches verification off', async () => {
  const served = [
    { ...leaf, cert: leaf.cert + intermediate.cert },
    leaf,
    makeCertificate('Feed', { issuer: root, address, expiresInDays: -1 }),
    makeCertificate('Feed', { issuer: root, address, expiresInDays: 40 }),
    makeCertificate('Feed', { address }),
    makeCertificate('Feed', { issuer: root, address: '127.0.0.2' }),
  ];
  expect(await outcomes([root], served, { NODE_TLS_REJECT_UNAUTHORIZED: '0' })).toMatchObject([
    'good',
    { code: 'certificate-chain-incomplete', advice: expect.stringContaining('NODE_EXTRA_CA_CERTS') },
    { code: 'certificate-expired' },
    { code: 'certificate-not-yet-valid' },
    { code: 'certificate-self-signed' },
    { code: 'certificate-wrong-name' },
  ]);
});

it('gives advice on a missing intermediate certificate that works', async () => {
  expect(await outcomes([root, intermediate], [leaf])).toEqual(['good']);
});

it.each([
  ['ENOTFOUND', 'host-not-found'],
  ['EAI_AGAIN', 'host-not-found'],
  ['ENETUNREACH', 'unreachable'],
  ['UND_ERR_CONNECT_TIMEOUT', 'timeout'],
  ['EMFILE', 'request-failed'],
])('names %s as %s, in words of its own', (cause, code) => {
  const error = networkError(Object.assign(new Error('GET /feed?token=k-123'), { code: cause }), 'example.org');
  expect(error).toMatchObject({ code, message: expect.stringContaining('example.org') });
  expect(error.message).not.toContain('k-123');
});
