import type { Call, Trip, TripInstance, TripUpdate, Vehicle } from '@linepulse/model';
import type { Layout } from './cells.ts';

// Each object is read as one literal, as spreading a part into it would cost more than all the rest.

export const CALL: Layout<Call> = {
  write(cells, call) {
    cells.putId(call.stop).put(call.sequence).put(call.arrival).put(call.departure);
    cells.put(call.skipped);
  },
  read: (cells) => ({
    stop: cells.take(),
    sequence: cells.take(),
    arrival: cells.take(),
    departure: cells.take(),
    skipped: cells.take(),
  }),
};

export const TRIP_INSTANCE: Layout<TripInstance> = {
  write(cells, trip) {
    cells.putId(trip.key).putId(trip.tripId).put(trip.serviceDate).put(trip.startTime);
    cells.put(trip.line).put(trip.direction).put(trip.timetableId).put(trip.added);
  },
  read: (cells) => ({
    key: cells.take(),
    tripId: cells.take(),
    serviceDate: cells.take(),
    startTime: cells.take(),
    line: cells.take(),
    direction: cells.take(),
    timetableId: cells.take(),
    added: cells.take(),
  }),
};

export const TRIP: Layout<Trip> = {
  write(cells, trip) {
    TRIP_INSTANCE.write(cells, trip);
    cells.put(trip.status).putId(trip.stop).putId(trip.station).put(trip.delay).put(trip.predictedTime);
  },
  read: (cells) => ({
    key: cells.take(),
    tripId: cells.take(),
    serviceDate: cells.take(),
    startTime: cells.take(),
    line: cells.take(),
    direction: cells.take(),
    timetableId: cells.take(),
    added: cells.take(),
    status: cells.take(),
    stop: cells.take(),
    station: cells.take(),
    delay: cells.take(),
    predictedTime: cells.take(),
  }),
};

export const TRIP_UPDATE: Layout<TripUpdate> = {
  write(cells, trip) {
    TRIP.write(cells, trip);
    cells.putId(trip.vehicleId).putList(trip.calls, CALL.write);
  },
  read: (cells) => ({
    key: cells.take(),
    tripId: cells.take(),
    serviceDate: cells.take(),
    startTime: cells.take(),
    line: cells.take(),
    direction: cells.take(),
    timetableId: cells.take(),
    added: cells.take(),
    status: cells.take(),
    stop: cells.take(),
    station: cells.take(),
    delay: cells.take(),
    predictedTime: cells.take(),
    vehicleId: cells.take(),
    calls: cells.takeList(CALL.read),
  }),
};

export const VEHICLE: Layout<Vehicle> = {
  write(cells, vehicle) {
    cells.putId(vehicle.key).putId(vehicle.label).put(vehicle.lat).put(vehicle.lon);
    cells.put(vehicle.speed).put(vehicle.bearing).put(vehicle.time).put(vehicle.line);
    cells.put(vehicle.trip !== null);
    if (vehicle.trip) TRIP_INSTANCE.write(cells, vehicle.trip);
    cells.putId(vehicle.stop).put(vehicle.stopSequence).put(vehicle.stopStatus).put(vehicle.delay);
    cells.put(vehicle.lineName).put(vehicle.headsign).put(vehicle.isUnderWay);
    cells.put(vehicle.occupancy).put(vehicle.occupancyPercent);
  },
  read: (cells) => ({
    key: cells.take(),
    label: cells.take(),
    lat: cells.take(),
    lon: cells.take(),
    speed: cells.take(),
    bearing: cells.take(),
    time: cells.take(),
    line: cells.take(),
    trip: cells.take() ? TRIP_INSTANCE.read(cells) : null,
    stop: cells.take(),
    stopSequence: cells.take(),
    stopStatus: cells.take(),
    delay: cells.take(),
    lineName: cells.take(),
    headsign: cells.take(),
    isUnderWay: cells.take(),
    occupancy: cells.take(),
    occupancyPercent: cells.take(),
  }),
};
