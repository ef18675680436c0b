import type { Line, Mode } from '@linepulse/timetable';

/** TIDES's names for GTFS's route types. Each run counts up from its first number. */
const RUNS: [first: number, names: string][] = [
  [0, 'Tram / Streetcar / Light rail, Subway / Metro, Rail, Bus, Ferry, Cable tram, Aerial lift, Funicular'],
  [11, 'Trolleybus, Monorail'],
  [
    100,
    `Railway Service, High Speed Rail Service, Long Distance Trains, Inter Regional Rail Service,
    Car Transport Rail Service, Sleeper Rail Service, Regional Rail Service, Tourist Railway Service,
    Rail Shuttle (Within Complex), Suburban Railway, Replacement Rail Service, Special Rail Service,
    Lorry Transport Rail Service, All Rail Services, Cross-Country Rail Service, Vehicle Transport Rail Service,
    Rack and Pinion Railway, Additional Rail Service`,
  ],
  [
    200,
    `Coach Service, International Coach Service, National Coach Service, Shuttle Coach Service,
    Regional Coach Service, Special Coach Service, Sightseeing Coach Service, Tourist Coach Service,
    Commuter Coach Service, All Coach Services`,
  ],
  [
    400,
    'Urban Railway Service, Metro Service, Underground Service, Urban Railway Service, All Urban Railway Services, Monorail',
  ],
  [
    700,
    `Bus Service, Regional Bus Service, Express Bus Service, Stopping Bus Service, Local Bus Service,
    Night Bus Service, Post Bus Service, Special Needs Bus, Mobility Bus Service, Mobility Bus for Registered Disabled,
    Sightseeing Bus, Shuttle Bus, School Bus, School and Public Service Bus, Rail Replacement Bus Service,
    Demand and Response Bus Service, All Bus Services`,
  ],
  [800, 'Trolleybus Service'],
  [
    900,
    `Tram Service, City Tram Service, Local Tram Service, Regional Tram Service, Sightseeing Tram Service,
    Shuttle Tram Service, All Tram Services`,
  ],
  [1000, 'Water Transport Service'],
  [1100, 'Air Service'],
  [1200, 'Ferry Service'],
  [
    1300,
    `Aerial Lift Service, Telecabin Service, Cable Car Service, Elevator Service, Chair Lift Service,
    Drag Lift Service, Small Telecabin Service, All Telecabin Services`,
  ],
  [1400, 'Funicular Service'],
  [
    1500,
    `Taxi Service, Communal Taxi Service, Water Taxi Service, Rail Taxi Service, Bike Taxi Service,
    Licensed Taxi Service, Private Hire Service Vehicle, All Taxi Services`,
  ],
  [1700, 'Miscellaneous Service'],
  [1702, 'Horse-drawn Carriage'],
];

const NAMES = new Map(
  RUNS.flatMap(([first, names]) => names.split(/,\s+/).map((name, index) => [first + index, name])),
);

const TYPE_OF_MODE: Partial<Record<Mode, number>> = { tram: 0, metro: 1, rail: 2, bus: 3, ferry: 4 };

/** An extended type that TIDES lacks goes by its hundred, or else by its mode. */
export function routeTypeOf({ routeType, mode }: Line): string | undefined {
  if (routeType === null) return undefined;
  const hundred = routeType < 100 ? routeType : routeType - (routeType % 100);
  return NAMES.get(routeType) ?? NAMES.get(hundred) ?? NAMES.get(TYPE_OF_MODE[mode] ?? -1);
}
