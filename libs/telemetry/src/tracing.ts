import { context, propagation, trace } from '@opentelemetry/api';
import { NETWORK_ATTRIBUTE } from './spans.ts';

const EXPORT_SETTINGS = ['OTEL_EXPORTER_OTLP_ENDPOINT', 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_TRACES_EXPORTER'];

export const tracesAreExported = (): boolean =>
  process.env.OTEL_TRACES_EXPORTER !== 'none' && EXPORT_SETTINGS.some((name) => process.env[name]);

/** Traces leave the process only where the environment names a collector; their ids reach the logs either way. */
export async function startTracing(serviceName: string): Promise<{ stop(): Promise<void> }> {
  const { NodeSDK, tracing } = await import('@opentelemetry/sdk-node');
  const { RECORD_AND_SAMPLED, NOT_RECORD } = tracing.SamplingDecision;
  const sdk = new NodeSDK({
    serviceName: process.env.OTEL_SERVICE_NAME ?? serviceName,
    // Detection would probe cloud metadata addresses, and put the command line, keys and all, in every trace.
    autoDetectResources: false,
    metricReaders: [],
    logRecordProcessors: [],
    spanProcessors: tracesAreExported() ? undefined : [new tracing.NoopSpanProcessor()],
    // BullMQ's own chores and idle ticks would bury the polls, so only our spans may start a trace.
    sampler: new tracing.ParentBasedSampler({
      root: {
        shouldSample: (_context, _traceId, _name, _kind, attributes) => ({
          decision: NETWORK_ATTRIBUTE in attributes ? RECORD_AND_SAMPLED : NOT_RECORD,
        }),
      },
    }),
  });
  sdk.start();
  return {
    async stop() {
      // A collector that is down must not turn a clean stop into a failure.
      await sdk.shutdown().catch(() => undefined);
      for (const api of [trace, context, propagation]) api.disable();
    },
  };
}
