import type { Command } from 'commander';
import { parseNonNegativeInteger } from '../../shell/arguments';
import { addOutputOptions, setLazyAction } from '../../shell/command';
import { addDeviceOptions } from '../../shell/compute-options';

/** Adds `mi demo` to the program. */
export function addDemoCommand(program: Command): void {
  const command = program
    .command('demo')
    .description('train and evaluate both recognizers on simulated data (to out/demo, then out/demo-2, ...)')
    .option('--seed <number>', 'the same seed gives the same results', parseNonNegativeInteger, 1);
  setLazyAction(addDeviceOptions(addOutputOptions(command)), () => import('./demo'));
}
