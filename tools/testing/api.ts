import { startApi } from '@linepulse/api';
import type { Runtime } from '@linepulse/pipeline';
import { expect, onTestFinished } from 'vitest';

export interface TestApi {
  url: string;
  /** A path without a leading slash is under the network `city`. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** The rows of one page of a list. */
  list<Row = Record<string, unknown>>(path: string): Promise<Row[]>;
  stop(): Promise<void>;
}

export function apiClient(url: string): Omit<TestApi, 'stop'> {
  const get: TestApi['fetch'] = (path, init) => fetch(new URL(path, `${url}/api/v1/networks/city/`), init);
  return {
    url,
    fetch: get,
    async list(path) {
      const response = await get(path);
      const body = await response.text();
      expect(response.status, body).toBe(200);
      return JSON.parse(body).data;
    },
  };
}

/** Serves the API on a free port until the test ends. */
export async function serveApi(runtime: Runtime): Promise<TestApi & { asAdmin: RequestInit }> {
  const { url, queuesUrl, stop } = await startApi(runtime, { printsLink: false });
  const token = runtime.config.server.token ?? new URL(queuesUrl).searchParams.get('token');
  onTestFinished(stop);
  return { ...apiClient(url), stop, asAdmin: { headers: { authorization: `Bearer ${token}` } } };
}
