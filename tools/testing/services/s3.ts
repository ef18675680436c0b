import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { startChild } from '@linepulse/services';
import { freePort } from './ports.ts';
import { findSeaweed } from './programs.ts';

const HOST = '127.0.0.1';
const BUCKET = 'linepulse-test';
const credentials = { accessKeyId: 'test-access-key', secretAccessKey: 'test-secret-key' };

/** With these, the SDK looks nowhere else for who or where it is. */
export const S3_ENV = {
  AWS_ACCESS_KEY_ID: credentials.accessKeyId,
  AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  AWS_SESSION_TOKEN: '',
  AWS_PROFILE: '',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
};

export interface TestS3 {
  /** Of an empty bucket. */
  url: string;
  endpoint: string;
  stop(): Promise<void>;
}

/** Set `S3_ENV` first. */
export async function startS3(): Promise<TestS3> {
  const command = await findSeaweed();
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-s3-'));
  const keys = [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }];
  const identities = [{ name: 'test', credentials: keys, actions: ['Admin', 'Read', 'Write', 'List'] }];
  await writeFile(join(folder, 's3.json'), JSON.stringify({ identities }));
  const settings: Record<string, string | number | boolean> = {
    dir: folder,
    ip: HOST,
    'ip.bind': HOST,
    'master.telemetry': false,
    'master.peers': 'none',
    'master.volumeSizeLimitMB': 64,
    'volume.max': 32,
    'volume.minFreeSpace': 0,
    'volume.preStopSeconds': 0,
    'filer.localSocket': join(folder, 'filer.sock'),
    s3: true,
    's3.config': join(folder, 's3.json'),
    's3.localSocket': join(folder, 's3.sock'),
    's3.port.iceberg': 0,
  };
  for (const part of ['master', 'volume', 'filer', 's3']) {
    for (const port of ['port', 'port.grpc']) settings[`${part}.${port}`] = await freePort();
  }
  const endpoint = `http://${HOST}:${settings['s3.port']}`;
  const client = new S3({ endpoint, region: S3_ENV.AWS_REGION, credentials, forcePathStyle: true, maxAttempts: 1 });
  async function isReady(): Promise<boolean> {
    await client.createBucket({ Bucket: BUCKET }).catch(() => {});
    return client.putObject({ Bucket: BUCKET, Key: 'ready', Body: Buffer.from('yes') }).then(
      () => true,
      () => false,
    );
  }
  const args = ['server', ...Object.entries(settings).map(([name, value]) => `-${name}=${value}`)];
  const child = await startChild({ name: 'SeaweedFS', command, args, isReady }).finally(() => client.destroy());
  return {
    url: `s3://${BUCKET}`,
    endpoint,
    async stop() {
      // It takes many seconds to stop in good order, and its files are not wanted.
      if (child.pid) process.kill(child.pid, 'SIGKILL');
      await child.ended;
      await rm(folder, { recursive: true, force: true });
    },
  };
}
