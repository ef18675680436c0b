import { buildServer } from '../build.ts';

export default async function setup(): Promise<void> {
  await buildServer();
}
