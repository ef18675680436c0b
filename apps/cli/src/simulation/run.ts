import { InputError, messageOf } from '@linepulse/base';
import { createCity } from '@linepulse/simulator';
import { Lifetime } from '../lifetime.ts';
import { print } from '../output.ts';
import { serveCity } from './serve-city.ts';

interface SimulateOptions {
  host?: string;
  port?: number;
}

export async function runSimulate(address: SimulateOptions): Promise<void> {
  await Lifetime.run(async (lifetime) => {
    const { urls, close } = await serveCity({ city: createCity(), clock: Date.now, ...address }).catch((error) => {
      throw new InputError('cannot-listen', `Cannot listen: ${messageOf(error)}`, 'Check --port and --host.');
    });
    lifetime.onEnd(close);
    await print(`${Object.values(urls).join('\n')}\n`);
    await lifetime.interrupted;
  });
}
