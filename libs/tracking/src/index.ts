/** Follows a feed's vehicles along their trips, says when they reached and left each stop, and when they will. */

export { forecastFrom, tripAfter } from './forecasting/forecast.ts';
export { type CallDelays, expectedAt, packForecast, unpackForecast } from './forecasting/packed.ts';
export { forgetOld, learn, newForecastState, Outlook } from './forecasting/stretches.ts';
export { Polyline, stretchAt } from './geometry/polyline.ts';
export { routeOf } from './geometry/route.ts';
export * from './results.ts';
export { newTrackerState } from './state.ts';
export { RELEARN_EVERY_SECONDS } from './timing/driving.ts';
export * from './tracker.ts';
