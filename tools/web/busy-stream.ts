import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { StreamMessage, Trip, Vehicle } from '@linepulse/api/answers';
import { type Clock, isoTime } from '@linepulse/model';
import { type WebSocket, WebSocketServer } from 'ws';

const TRIPS_EVERY_SECONDS = 15;
/** Each entity gives way to one with a new key this often, so that whatever the page keeps of the old ones shows. */
const LIFE_SECONDS = 120;
const METRES_A_SECOND = 10;
const TURN_DEGREES_A_SECOND = 3;
const METRES_A_DEGREE = 111_320;
/** As long as a real one. */
const CURSOR = '1741071600000-0.a1b2c3d.1741071600.1741071601000-0.1000';

export interface Entities {
  vehicles: Vehicle[];
  trips: Trip[];
}

/** A second later, on a circle. */
function drive(vehicle: Vehicle, time: string): void {
  const radians = (degrees: number | null) => ((degrees ?? 0) * Math.PI) / 180;
  const bearing = ((vehicle.bearing ?? 0) + TURN_DEGREES_A_SECOND) % 360;
  const step = METRES_A_SECOND / METRES_A_DEGREE;
  const lat = (vehicle.lat ?? 0) + step * Math.cos(radians(bearing));
  const lon = (vehicle.lon ?? 0) + (step * Math.sin(radians(bearing))) / Math.cos(radians(lat));
  Object.assign(vehicle, { lat, lon, bearing, speed: METRES_A_SECOND, time });
}

function* messagesOf({ vehicles, trips }: Entities, second: number, time: string): Generator<StreamMessage> {
  const hasTrips = second % TRIPS_EVERY_SECONDS === 0;
  for (const vehicle of vehicles) drive(vehicle, time);
  for (const [index, value] of [...vehicles, ...trips].entries()) {
    const { feed, entity } = value;
    const keyAt = (when: number) => `${index}-${Math.floor((index + when) / LIFE_SECONDS)}`;
    const change = { cursor: CURSOR, feed, time, entity, key: keyAt(second), value };
    const isNew = change.key !== keyAt(second - 1);
    if (isNew) yield { ...change, key: keyAt(second - 1), kind: 'missing' };
    if (isNew || second === 0) yield { ...change, kind: 'added' };
    else if (entity === 'vehicle' || hasTrips) yield { ...change, kind: 'changed' };
  }
  if (second === 0) yield { cursor: CURSOR, kind: 'synced' };
}

/**
 * Stands in front of an API, and answers its change stream itself: every vehicle moves once a second, all in one
 * burst, as after a poll. That takes a small part of the CPU that the pipeline would.
 */
export async function startBusyStream(apiUrl: string, entities: Entities, clock: Clock) {
  const server = createServer((asked, answer) => {
    const onward = request(apiUrl + asked.url, (reply) =>
      reply.pipe(answer.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    onward.on('error', () => answer.destroy()).end();
  });
  new WebSocketServer({ server }).on('connection', (webSocket: WebSocket, { socket }) => {
    let second = 0;
    const ticker = setInterval(() => {
      socket.cork();
      for (const message of messagesOf(entities, second++, isoTime(Math.floor(clock() / 1000)))) {
        webSocket.send(JSON.stringify(message));
      }
      socket.uncork();
    }, 1_000);
    webSocket.on('close', () => clearInterval(ticker));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}
