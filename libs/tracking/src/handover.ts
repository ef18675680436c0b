// A trip's fixes may come under one vehicle id after another: in a swap, or from a feed that numbers them anew each time.

import { metresBetween } from '@linepulse/geo';
import type { Vehicle } from '@linepulse/model';
import { copyOfTrack, lastFixOf, newTrack, type Track, type TrackerState } from './state.ts';
import { MAX_GAP_SECONDS } from './timing/driving.ts';

/** Metres a second. */
const BRISK_SPEED = 30;
const NOISE_METRES = 100;

/** Where a track waits whose vehicle id has gone to some other trip. No id holds a NUL. */
const waitingKey = (tripKey: string): string => `\0${tripKey}`;

/** Null without coordinates. */
function isInReach(track: Track, { lat, lon }: Vehicle, time: number): boolean | null {
  const last = lastFixOf(track) ?? track.named;
  if (!last || last.lat === null || last.lon === null || lat === null || lon === null) return null;
  return (
    metresBetween({ lat: last.lat, lon: last.lon }, { lat, lon }) <= NOISE_METRES + BRISK_SPEED * (time - last.time)
  );
}

function inherited({ tracks, leads }: TrackerState, vehicle: Vehicle, tripKey: string, time: number): Track | null {
  const lead = leads.get(tripKey);
  const earlier = tracks.get(waitingKey(tripKey)) ?? (lead && tracks.get(lead.vehicleId));
  if (!lead || earlier?.tripKey !== tripKey || earlier.time >= time || time - earlier.time > MAX_GAP_SECONDS)
    return null;
  if (isInReach(earlier, vehicle, time) === false) return null;
  tracks.delete(waitingKey(tripKey));
  leads.set(tripKey, { ...lead, vehicleId: vehicle.key });
  return { ...copyOfTrack(earlier), vehicleId: vehicle.key };
}

/** The track to carry on for a vehicle that is new, or names another trip than it did. */
export function trackAfterChange(state: TrackerState, own: Track | undefined, vehicle: Vehicle, time: number): Track {
  const isSameVehicle = own && isInReach(own, vehicle, time);
  if (own && (isSameVehicle || !vehicle.trip)) return own;
  const taken = vehicle.trip && inherited(state, vehicle, vehicle.trip.key, time);
  if (own?.tripKey && state.leads.get(own.tripKey)?.vehicleId === own.vehicleId) {
    state.tracks.set(waitingKey(own.tripKey), copyOfTrack(own));
  }
  return taken ?? (own && isSameVehicle === null ? own : newTrack(vehicle.key));
}
