import type { Runtime } from '@linepulse/pipeline';
import type { FastifyInstance } from 'fastify';
import type { StreamLimits } from './changes/limits.ts';
import type { Outlooks } from './departures/outlooks.ts';
import type { Mirrors } from './live/mirrors.ts';
import type { AdminToken } from './safety/token.ts';

/** What a file of routes is given. */
export interface Api {
  app: FastifyInstance;
  runtime: Runtime;
  mirrors: Mirrors;
  outlooks: Outlooks;
  token: AdminToken;
  /** The folder of the built web app. */
  webRoot: string;
  streamLimits: StreamLimits;
}

export const API_ROOT = '/api/v1';
