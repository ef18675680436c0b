import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { InputError } from '@linepulse/base';
import { readBody, received, unpacked } from './body.ts';
import { contentLength, maxAgeSeconds, validatorsOf } from './headers.ts';
import { discard, type OpenResponse, open, parseUrl } from './open.ts';
import type { Body, HttpRequest, HttpResult } from './types.ts';

export const REQUEST_TIMEOUT_SECONDS = 15;

async function withDeadline<Result>(request: HttpRequest, work: (signal: AbortSignal) => Promise<Result>) {
  const { timeoutSeconds = REQUEST_TIMEOUT_SECONDS, signal } = request;
  const { host } = parseUrl(request.url);
  signal?.throwIfAborted();
  const controller = new AbortController();
  const cancel = () => controller.abort(signal?.reason);
  const expire = () =>
    controller.abort(
      new InputError(
        'timeout',
        `${host} did not finish its answer within ${timeoutSeconds} s.`,
        'The server or the connection is too slow. Tell the publisher if this lasts.',
      ),
    );
  // undici notices an abort only once it has connected.
  const aborted = new Promise<never>((_, reject) => {
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
  });
  const timer = setTimeout(expire, timeoutSeconds * 1000);
  signal?.addEventListener('abort', cancel);
  try {
    return await Promise.race([aborted, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

function fetchWith<Content>(request: HttpRequest, read: (response: OpenResponse) => Promise<Content>) {
  return withDeadline(request, async (signal): Promise<HttpResult<Content>> => {
    const response = await open(request, signal);
    const caching = { maxAgeSeconds: maxAgeSeconds(response.headers) };
    try {
      if (response.statusCode === 304) return { modified: false, ...caching };
      return { modified: true, ...caching, validators: validatorsOf(response.headers), ...(await read(response)) };
    } finally {
      discard(response);
    }
  });
}

/** Gives a complete, unpacked body, or throws an `InputError` that names the host and nothing else of the request. */
export function fetchBody(request: HttpRequest): Promise<HttpResult<Body>> {
  return fetchWith(request, (response) => readBody(response, request.maxBytes));
}

/** Like `fetchBody`, for what should not be held in memory. A failure leaves nothing at `path`. */
export async function fetchToFile(
  request: HttpRequest,
  path: string,
  onProgress?: (receivedBytes: number, totalBytes: number | null) => void,
): Promise<HttpResult<{ sizeBytes: number }>> {
  async function* reported(response: OpenResponse): AsyncGenerator<Buffer> {
    let receivedBytes = 0;
    for await (const chunk of received(response, request.maxBytes)) {
      receivedBytes += chunk.length;
      onProgress?.(receivedBytes, contentLength(response.headers));
      yield chunk;
    }
  }

  let writing: Promise<void> | undefined;
  try {
    return await fetchWith(request, async (response) => {
      const file = createWriteStream(path);
      writing = new Promise((resolve) => file.once('close', resolve));
      await pipeline(unpacked(reported(response), response, request.maxBytes), file);
      return { sizeBytes: file.bytesWritten };
    });
  } catch (error) {
    await writing;
    await rm(path, { force: true });
    throw error;
  }
}
