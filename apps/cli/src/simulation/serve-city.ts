import { createHash } from 'node:crypto';
import { type Clock, floorTo, toSeconds } from '@linepulse/model';
import type { City } from '@linepulse/simulator';
import { fastify } from 'fastify';

export interface CityServerOptions {
  city: City;
  clock: Clock;
  /** Loopback by default. */
  host?: string;
  /** A free one by default. */
  port?: number;
  /** How long a realtime body stands before the next replaces it; one second by default. */
  refreshSeconds?: number;
}

export interface CityServer {
  urls: Record<'gtfs' | 'tripUpdates' | 'vehiclePositions' | 'alerts' | 'districts', string>;
  close(): Promise<void>;
}

interface Resource {
  path: string;
  type: string;
  /** The body depends on this number alone. */
  edition(): number;
  render(edition: number): Uint8Array;
}

/** Renders each edition once, and tags it by its content, so that no other city's tag can match. */
function latestOf({ edition, render }: Resource): () => { body: Uint8Array; etag: string } {
  let latest: { edition: number; body: Uint8Array; etag: string } | undefined;
  return () => {
    const wanted = edition();
    if (latest?.edition !== wanted) {
      const body = render(wanted);
      latest = { edition: wanted, body, etag: `"${createHash('sha1').update(body).digest('base64url')}"` };
    }
    return latest;
  };
}

/** Publishes a simulated city as an agency would. */
export async function serveCity(options: CityServerOptions): Promise<CityServer> {
  const { city, clock, host = '127.0.0.1', port = 0, refreshSeconds = 1 } = options;
  const app = fastify({ forceCloseConnections: true });
  const publish = (resource: Resource): string => {
    const latest = latestOf(resource);
    app.get(resource.path, (request, reply) => {
      const { body, etag } = latest();
      reply.header('etag', etag);
      return request.headers['if-none-match'] === etag ? reply.code(304).send() : reply.type(resource.type).send(body);
    });
    return resource.path;
  };
  const feed = (path: string, render: Resource['render']) =>
    publish({
      path,
      type: 'application/x-protobuf',
      edition: () => floorTo(toSeconds(clock()), refreshSeconds),
      render,
    });

  const tripUpdates = feed('/trip-updates.pb', city.tripUpdates);
  const vehiclePositions = feed('/vehicle-positions.pb', city.vehiclePositions);
  const alerts = feed('/alerts.pb', city.alerts);
  const gtfs = publish({
    path: '/gtfs.zip',
    type: 'application/zip',
    edition: () => new Date(clock()).getUTCFullYear(),
    render: city.timetableZip,
  });
  const districts = publish({
    path: '/districts.geojson',
    type: 'application/geo+json',
    edition: () => 0,
    render: () => Buffer.from(JSON.stringify(city.districts)),
  });

  const origin = await app.listen({ host, port });
  return {
    urls: {
      gtfs: origin + gtfs,
      tripUpdates: origin + tripUpdates,
      vehiclePositions: origin + vehiclePositions,
      alerts: origin + alerts,
      districts: origin + districts,
    },
    close: () => app.close(),
  };
}
