import { MiError } from '@mi/core';
import type { Trace } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import type { PooledBuffer } from '../device/buffer-pool';
import { kernels } from '../kernels';
import { type CompilerTarget, ProgramBuilder } from '../program/builder';
import type { Operand } from '../program/operand';
import { Program } from '../program/program';
import { type KernelInputs, mapInputs } from './kernel-inputs';
import type { StockKernels, TensorType } from './stock-kernels';

/** A program with the tensors that it takes and returns. */
export interface Executable {
  program: Program;
  inputs: Operand[];
  outputs: Operand[];
}

function emitKernel(
  builder: ProgramBuilder,
  name: string,
  inputs: KernelInputs<Operand>,
  attributes: unknown,
) {
  return kernels[name]?.(builder, inputs as never, (attributes ?? {}) as never);
}

function linkExecutable(builder: ProgramBuilder, inputs: Operand[], outputs: Operand[]): Executable {
  const getSlots = (operands: Operand[]) => operands.map(({ slot }) => slot);
  return { program: new Program(builder, getSlots(inputs), getSlots(outputs)), inputs, outputs };
}

/**
 * Compiles one kernel call.
 * @returns Undefined if the call is left to the stock backend.
 */
export function compileKernel(
  target: CompilerTarget,
  name: string,
  inputTypes: KernelInputs<TensorType>,
  attributes: tf.NamedAttrMap | undefined,
): (Executable & { returnsList: boolean }) | undefined {
  const builder = new ProgramBuilder(target);
  const inputs = mapInputs(inputTypes, ({ shape, dtype }) => builder.allocate(shape, dtype));
  const result = emitKernel(builder, name, inputs, attributes);
  return (
    result && {
      ...linkExecutable(builder, Object.values(inputs), [result].flat()),
      returnsList: Array.isArray(result),
    }
  );
}

function rejectHostRead(): never {
  throw new MiError('UNAVAILABLE', 'replay', 'a stock kernel read its input on the host');
}

/**
 * Compiles all kernel calls of a trace into one program.
 * @returns The executable, whose inputs are the values at `inputValueIndices` of the trace.
 */
export function compileTrace(
  target: CompilerTarget,
  stockKernels: StockKernels,
  { values, kernels: calls, outputs }: Trace,
): Executable & { inputValueIndices: number[] } {
  const builder = new ProgramBuilder(target);
  const allocateValue = (index: number) => builder.allocate(values[index].shape, values[index].dtype);
  const inputValueIndices = [...values.keys()].filter((index) => values[index].source.kind !== 'computed');
  const inputs = inputValueIndices.map(allocateValue);
  const operands = new Map(inputValueIndices.map((valueIndex, index) => [valueIndex, inputs[index]]));
  const getOperand = (index: number) => operands.get(index) as Operand;
  const getBuffer = ({ slot }: Operand) => slot.buffer as PooledBuffer;
  for (const { name, inputs: inputIndices, attributes, outputs: outputIndices } of calls) {
    const callInputs = mapInputs(inputIndices, getOperand);
    const result = emitKernel(builder, name, callInputs, attributes);
    const callOutputs = result ? [result].flat() : outputIndices.map(allocateValue);
    for (const [index, valueIndex] of outputIndices.entries()) operands.set(valueIndex, callOutputs[index]);
    if (result) continue;
    builder.instructions.push({
      action() {
        const stockInputs = mapInputs(callInputs, (input) => ({
          ...input,
          buffer: getBuffer(input),
          readSync: rejectHostRead,
        }));
        stockKernels.run(name, stockInputs, attributes, (_, index) => getBuffer(callOutputs[index]));
      },
      reads: Object.values(callInputs).map(({ slot }) => slot),
      writes: callOutputs.map(({ slot }) => slot),
    });
  }
  return { ...linkExecutable(builder, inputs, outputs.map(getOperand)), inputValueIndices };
}
