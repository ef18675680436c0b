import { buildServer } from '../build.ts';
import { installPrograms } from './services/programs.ts';

export default async function setup(): Promise<void> {
  await installPrograms();
  await buildServer();
}
