import type { Api } from '../api.ts';
import { addAccuracyRoute } from './accuracy.ts';
import { addAreaRoutes } from './areas.ts';
import { addChangeStream } from './changes.ts';
import { addCrowdingRoute } from './crowding.ts';
import { addDepartureRoutes } from './departures.ts';
import { addFeedRoutes } from './feeds.ts';
import { addGtfsRealtimeRoutes } from './gtfs-rt.ts';
import { addHeadwayRoutes } from './headways.ts';
import { addHealthRoutes } from './health.ts';
import { addLiveRoutes } from './live.ts';

import { addNetworkRoutes } from './networks.ts';
import { addPositionRoutes } from './positions.ts';
import { addPunctualityRoutes } from './punctuality.ts';
import { addQualityRoutes } from './quality.ts';
import { addQueuePages } from './queues.ts';
import { addSearchRoutes } from './search.ts';
import { addStretchRoute } from './stretches.ts';
import { addTimeDistanceRoute } from './time-distance.ts';
import { addTimetableRoutes } from './timetable.ts';
import { addTrailRoutes } from './trails.ts';
import { addVisitRoute } from './visits.ts';
import { addWebApp } from './web.ts';
import { addWindowRoutes } from './windows.ts';

/** In the order of the OpenAPI document. */
export const ROUTES: ((api: Api) => void | Promise<void>)[] = [
  addNetworkRoutes,
  addFeedRoutes,
  addQualityRoutes,
  addTimetableRoutes,
  addSearchRoutes,
  addStretchRoute,
  addLiveRoutes,
  addDepartureRoutes,
  addGtfsRealtimeRoutes,
  addChangeStream,
  addWindowRoutes,
  addVisitRoute,
  addPunctualityRoutes,
  addHeadwayRoutes,
  addCrowdingRoute,
  addAccuracyRoute,
  addTimeDistanceRoute,
  addTrailRoutes,
  addAreaRoutes,
  addPositionRoutes,
  addHealthRoutes,

  addQueuePages,
  addWebApp,
];
