import { MiError } from '@mi/core';
import type { DeviceFlags } from './compute-options';
import { printNote } from './progress';
import { formatCount } from './text';

async function startCpu({ threads, blas }: DeviceFlags): Promise<string> {
  const { useSimdBackend } = await import('@mi/tfjs-backend');
  const backend = await useSimdBackend({ threads, blas });
  return `CPU, ${formatCount(backend.threads, 'thread')}`;
}

/** Resolves to undefined if `--device auto` finds no usable GPU. */
async function startGpu({ device, precision }: DeviceFlags): Promise<string | undefined> {
  const { findGpuAdapter, useGpuBackend } = await import('@mi/tfjs-gpu');
  if (device !== 'gpu' && !(await findGpuAdapter())) return undefined;
  try {
    // The variable lets tests run `--device gpu` on SwiftShader.
    const backend = await useGpuBackend({
      precision,
      allowSoftwareAdapter: process.env.MI_SOFTWARE_GPU === '1',
    });
    if (precision && backend.precision !== precision)
      printNote(`This GPU does not support --precision ${precision}.`);
    return `GPU (${backend.adapter}), ${backend.precision} precision`;
  } catch (cause) {
    if (!(cause instanceof MiError)) throw cause;
    const reason = cause.detail
      .replace('the CPU backend', '--device cpu')
      .replace('precision "float32"', '--precision float32');
    if (device === 'gpu') throw new MiError(cause.code, '--device gpu', reason, { cause });
    printNote(`The GPU is not used: ${reason}.`);
    return undefined;
  }
}

/** Activates the TensorFlow.js backend that the flags select, and prints and resolves to a description of the device. */
export async function startDevice(flags: DeviceFlags): Promise<string> {
  const description = (flags.device !== 'cpu' && (await startGpu(flags))) || (await startCpu(flags));
  printNote(`Device: ${description}`);
  return description;
}
