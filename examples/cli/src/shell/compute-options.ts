import { type Command, Option } from 'commander';
import { parsePositiveInteger } from './arguments';

export interface ComputeFlags {
  threads?: number;
  vectorBits?: '128' | '256';
}

export interface DeviceFlags extends ComputeFlags {
  device?: 'auto' | 'cpu' | 'gpu';
  precision?: 'float32' | 'mixed';
  blas?: boolean | string;
}

/** Adds `--threads` and `--vector-bits`, which apply to every package in the process. */
export function addComputeOptions(command: Command): Command {
  const vectorBits = new Option(
    '--vector-bits <bits>',
    'width of CPU vector instructions (default: 256 on x86-64)',
  );
  return command
    .option('--threads <count>', 'CPU threads (default: one per core)', parsePositiveInteger)
    .addOption(vectorBits.choices(['128', '256']).env('MI_VECTOR_BITS'));
}

/** Adds the options of a command that runs a neural network. `startDevice` reads them. */
export function addDeviceOptions(command: Command): Command {
  const device = new Option(
    '--device <device>',
    'where networks run; auto selects a hardware GPU if there is one',
  );
  const precision = new Option('--precision <precision>', 'GPU arithmetic (default: float32)');
  return addComputeOptions(command)
    .addOption(device.choices(['auto', 'cpu', 'gpu']).default('auto'))
    .addOption(precision.choices(['float32', 'mixed']))
    .option('--blas [library]', "multiply matrices on the CPU with the system's BLAS");
}

/** Applies {@link ComputeFlags}. `mi` owns its process, so it requests 256-bit vectors by default. */
export async function applyComputeFlags({ threads, vectorBits }: ComputeFlags): Promise<void> {
  const { setThreadCount, setVectorBits } = await import('@mi/kernels');
  setThreadCount(threads);
  setVectorBits(vectorBits === '128' ? 128 : 256);
}
