import type * as S3 from '@aws-sdk/client-s3';
import { ExplainedError, messageOf } from '@linepulse/base';
import type { FileStore } from './file-store.ts';

/** An object's time cannot be changed, so touching copies it onto itself, and is not done for less than this. */
const TOUCH_EVERY_MS = 3_600_000;
const TOUCHED = 'touched-at-ms';
const DELETES_AT_ONCE = 16;
const TIMEOUTS = { connectionTimeout: 10_000, socketTimeout: 30_000 };

export interface BucketAddress {
  /** `s3://bucket/prefix` */
  url: string;
  endpoint: string | null;
}

const isMissing = (error: unknown) => error instanceof Error && ['NoSuchKey', 'NotFound'].includes(error.name);

/** Files in S3, or in a server like it. The SDK finds the credentials, and is loaded only now. */
export async function openBucket({ url, endpoint }: BucketAddress): Promise<FileStore & { close(): void }> {
  const sdk = await import('@aws-sdk/client-s3');
  const [Bucket, ...folders] = url.slice('s3://'.length).split('/').filter(Boolean);
  const root = folders.map((folder) => `${folder}/`).join('');
  const otherServer: S3.S3ClientConfig = {
    endpoint: endpoint ?? undefined,
    forcePathStyle: true,
    // Few of them have regions, or know the checksums that AWS now adds.
    region: process.env.AWS_REGION || 'us-east-1',
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
  };
  const client = new sdk.S3({ requestHandler: TIMEOUTS, ...(endpoint && otherServer) });
  const objectAt = (path: string) => ({ Bucket, Key: root + path });

  function explain(error: unknown): never {
    const advice = 'Check storage.url and storage.endpoint, and AWS_REGION and the credentials in the environment.';
    throw new ExplainedError('storage-unavailable', `${url} cannot be used: ${messageOf(error)}`, advice);
  }
  const unlessMissing = (error: unknown) => (isMissing(error) ? null : explain(error));

  async function pathsUnder(folder: string, Delimiter?: '/'): Promise<string[]> {
    const keys: (string | undefined)[] = [];
    for await (const page of sdk.paginateListObjectsV2({ client }, { Bucket, Prefix: root + folder, Delimiter })) {
      keys.push(
        ...(page.Contents ?? []).map(({ Key }) => Key),
        ...(page.CommonPrefixes ?? []).map(({ Prefix }) => Prefix),
      );
    }
    return keys.flatMap((key) => (key && key !== root + folder ? key.slice(root.length) : [])).sort();
  }

  async function touchedAtMs(path: string): Promise<number | null> {
    const head = await client.headObject(objectAt(path)).catch(unlessMissing);
    return head && Number(head.Metadata?.[TOUCHED] ?? head.LastModified);
  }

  return {
    async put(path, bytes) {
      await client.putObject({ ...objectAt(path), Body: Buffer.concat([bytes].flat()) }).catch(explain);
    },
    async get(path) {
      const object = await client.getObject(objectAt(path)).catch(unlessMissing);
      return object?.Body ? Buffer.from(await object.Body.transformToByteArray().catch(explain)) : null;
    },
    list: (folder) => pathsUnder(folder, '/').catch(explain),
    async delete(path) {
      const paths = path.endsWith('/') ? await pathsUnder(path).catch(explain) : [path];
      while (paths.length > 0) {
        await Promise.all(paths.splice(0, DELETES_AT_ONCE).map((one) => client.deleteObject(objectAt(one)))).catch(
          explain,
        );
      }
    },
    async makeFolder() {},
    async touch(path, nowMs) {
      const lastMs = await touchedAtMs(path);
      if (lastMs === null || Math.abs(nowMs - lastMs) < TOUCH_EVERY_MS) return lastMs !== null;
      const CopySource = `${Bucket}/${root}${path}`.split('/').map(encodeURIComponent).join('/');
      const Metadata = { [TOUCHED]: String(nowMs) };
      await client.copyObject({ ...objectAt(path), CopySource, Metadata, MetadataDirective: 'REPLACE' }).catch(explain);
      return true;
    },
    touchedAtMs,
    close: () => client.destroy(),
  };
}
