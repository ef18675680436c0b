export { type CityServer, serveCity } from './simulation/serve-city.ts';
