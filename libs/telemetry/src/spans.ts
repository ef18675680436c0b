import {
  type Attributes,
  context,
  isSpanContextValid,
  propagation,
  ROOT_CONTEXT,
  type Span,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';

export const NETWORK_ATTRIBUTE = 'linepulse.network';

/** A W3C `traceparent`: how a trace crosses Redis. */
export type TraceParent = string;

export interface SpanOptions {
  network: string;
  feed?: string;
  attributes?: Attributes;
  /** Null starts a new trace. Left out, the span joins the trace that is current. */
  parent?: TraceParent | null;
}

export function inSpan<Result>(name: string, options: SpanOptions, work: (span: Span) => Promise<Result>) {
  const { network, feed, parent } = options;
  const attributes = { [NETWORK_ATTRIBUTE]: network, 'linepulse.feed': feed, ...options.attributes };
  const parentContext =
    parent === undefined ? context.active() : propagation.extract(ROOT_CONTEXT, { traceparent: parent });
  return trace.getTracer('linepulse').startActiveSpan(name, { attributes }, parentContext, async (span) => {
    try {
      return await work(span);
    } catch (error) {
      // Only the kind of error: its message may quote a feed's address.
      span.setStatus({ code: SpanStatusCode.ERROR, message: error instanceof Error ? error.name : undefined });
      throw error;
    } finally {
      span.end();
    }
  });
}

export function currentTraceParent(): TraceParent | null {
  const carrier: { traceparent?: string } = {};
  propagation.inject(context.active(), carrier);
  return carrier.traceparent ?? null;
}

export function currentTraceId(): string | null {
  const span = trace.getActiveSpan()?.spanContext();
  return span && isSpanContextValid(span) ? span.traceId : null;
}
