import { generateKeyPairSync } from 'node:crypto';
import forge from 'node-forge';

const DAY_MS = 86_400_000;

export interface Certificate {
  name: string;
  key: string;
  cert: string;
  issuer?: Certificate;
}

interface Terms {
  /** Without one, the certificate is self-signed. */
  issuer?: Certificate;
  /** The IP address that it is for. Without one, it is an authority's. */
  address?: string;
  expiresInDays?: number;
}

export function makeCertificate(name: string, { issuer, address, expiresInDays = 1 }: Terms = {}): Certificate {
  const { publicKey, privateKey: key } = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const draft = forge.pki.createCertificate();
  draft.publicKey = forge.pki.publicKeyFromPem(publicKey);
  draft.serialNumber = '01';
  draft.validity.notAfter = new Date(Date.now() + expiresInDays * DAY_MS);
  draft.validity.notBefore = new Date(draft.validity.notAfter.getTime() - 30 * DAY_MS);
  draft.setSubject([{ name: 'commonName', value: name }]);
  draft.setIssuer([{ name: 'commonName', value: issuer?.name ?? name }]);
  draft.setExtensions([
    address ? { name: 'subjectAltName', altNames: [{ type: 7, ip: address }] } : { name: 'basicConstraints', cA: true },
  ]);
  draft.sign(forge.pki.privateKeyFromPem(issuer?.key ?? key), forge.md.sha256.create());
  return { name, key, issuer, cert: forge.pki.certificateToPem(draft) };
}
