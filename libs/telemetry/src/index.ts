/** Logs that carry the trace id, and one trace per poll across queues and processes. */

export { createLogger, type Logger } from './logger.ts';
export { currentTraceId, currentTraceParent, inSpan, type TraceParent } from './spans.ts';
export { startTracing, tracesAreExported } from './tracing.ts';
