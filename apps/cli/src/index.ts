export { createProgram } from './program.ts';
export { ROLE_NAMES } from './roles.ts';
export { type CityServer, serveCity } from './simulation/serve-city.ts';
