import type { Api } from '../api.ts';
import { addAreaRoutes } from './areas.ts';
import { addChangeStream } from './changes.ts';
import { addFeedRoutes } from './feeds.ts';
import { addHealthRoutes } from './health.ts';
import { addLiveRoutes } from './live.ts';
import { addMetricsRoute } from './metrics.ts';
import { addNetworkRoutes } from './networks.ts';
import { addPositionRoutes } from './positions.ts';
import { addQualityRoutes } from './quality.ts';
import { addQueuePages } from './queues.ts';
import { addTimetableRoutes } from './timetable.ts';
import { addTrailRoutes } from './trails.ts';
import { addWebApp } from './web.ts';
import { addWindowRoutes } from './windows.ts';

/** In the order of the OpenAPI document. */
export const ROUTES: ((api: Api) => void | Promise<void>)[] = [
  addNetworkRoutes,
  addFeedRoutes,
  addQualityRoutes,
  addTimetableRoutes,
  addLiveRoutes,
  addChangeStream,
  addWindowRoutes,
  addTrailRoutes,
  addAreaRoutes,
  addPositionRoutes,
  addHealthRoutes,
  addMetricsRoute,
  addQueuePages,
  addWebApp,
];
