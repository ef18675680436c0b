/** The shapes of the API's answers, for the web app. Types alone: none of the server's code comes with them. */
import type {
  accuracySchema,
  crowdingSchema,
  headwaySchema,
  punctualitySchema,
  runningTimeSchema,
  tripNotRunSchema,
} from '@linepulse/history';
import type { z } from 'zod';
import type { messageSchema } from './changes/message.ts';
import type { departureSchema } from './departures/rows.ts';
import type { tripStopSchema } from './departures/trip-stops.ts';
import type { Shapes } from './live/shapes.ts';
import type { playbackTrackSchema } from './map/playback.ts';
import type { areaSchema } from './routes/areas.ts';
import type { deadLetterSchema, feedSchema } from './routes/feeds.ts';
import type { networkSchema } from './routes/networks.ts';
import type { qualitySchema } from './routes/quality.ts';
import type { searchSchema } from './routes/search.ts';
import type { stretchSchema } from './routes/stretches.ts';
import type { diagramSchema } from './routes/time-distance.ts';
import type { lineSchema, stopSchema } from './routes/timetable.ts';
import type { pointSchema } from './routes/trails.ts';
import type { windowSchema } from './routes/windows.ts';
import type { healthSchema } from './status/health.ts';

export type Accuracy = z.output<typeof accuracySchema>;
export type Alert = Shapes['alert'];
export type Area = z.output<typeof areaSchema>;
export type Crowding = z.output<typeof crowdingSchema>;
export type DeadLetter = z.output<typeof deadLetterSchema>;
export type DelayWindow = z.output<typeof windowSchema>;
export type Departure = z.output<typeof departureSchema>;
export type Feed = z.output<typeof feedSchema>;
export type FeedQuality = z.output<typeof qualitySchema>;
export type Headways = z.output<typeof headwaySchema>;
export type Health = z.output<typeof healthSchema>;
export type Line = z.output<typeof lineSchema>;
export type Network = z.output<typeof networkSchema>;
export type PlaybackTrack = z.output<typeof playbackTrackSchema>;
export type Punctuality = z.output<typeof punctualitySchema>;
export type RunningTime = z.output<typeof runningTimeSchema>;
export type Search = z.output<typeof searchSchema>;
export type Stop = z.output<typeof stopSchema>;
export type StreamMessage = z.output<typeof messageSchema>;
export type Stretch = z.output<typeof stretchSchema>;
export type TimeDistance = z.output<typeof diagramSchema>;
export type TrailPoint = z.output<typeof pointSchema>;
export type Trip = Shapes['trip'];
export type TripNotRun = z.output<typeof tripNotRunSchema>;
export type TripStop = z.output<typeof tripStopSchema>;
export type Vehicle = Shapes['vehicle'];
