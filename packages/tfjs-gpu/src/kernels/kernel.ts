import type { FusedAttributes, FusedInputs, FusedKernelName, FusedOutputs } from '@mi/tfjs-common';
import type { ProgramBuilder } from '../program/builder';
import type { Operand } from '../program/operand';

/** The inputs of a stock kernel, by name. */
export type Inputs<Name extends string> = Record<Name, Operand>;

/**
 * Emits the instructions of one operation; it sees shapes, never values. It may return an input or a reshaped input
 * as an output. A kernel that replaces a stock one may emit nothing and return undefined to fall back to it.
 */
export type Kernel = (
  builder: ProgramBuilder,
  inputs: never,
  attributes: never,
) => Operand | Operand[] | undefined;

/** Kernels by their names in TensorFlow.js. */
export type KernelTable = Record<string, Kernel>;

/** The implementations of the fused kernels `Name`. */
export type FusedKernelTable<Name extends FusedKernelName> = {
  [Key in Name]: (
    builder: ProgramBuilder,
    inputs: FusedInputs<Key, Operand>,
    attributes: FusedAttributes<Key>,
  ) => FusedOutputs<Key, Operand>;
};
