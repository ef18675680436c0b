import type { Command } from 'commander';
import { examples } from '../options.ts';
import { print } from '../output.ts';

async function runPreset(name: string | undefined): Promise<void> {
  const { loadPreset, presetNames, presetText } = await import('@linepulse/config');
  if (name !== undefined) return print(presetText(name));
  for (const preset of presetNames()) {
    const [network] = loadPreset(preset, {}).networks;
    await print(`${preset.padEnd(14)}${network?.name} (${network?.feeds.map(({ id }) => id).join(', ')})\n`);
  }
}

export function addPresetCommand(program: Command): void {
  program
    .command('preset')
    .description('list the ready-made configs, or print one to edit')
    .argument('[name]', 'the preset to print')
    .addHelpText(
      'after',
      examples('linepulse preset', 'linepulse preset boston > linepulse.yaml', 'linepulse up --preset helsinki'),
    )
    .action(runPreset);
}
