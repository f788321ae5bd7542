import { countElements, MiError } from '@mi/core';
import { assertOutputShape } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import type { BufferPool } from '../device/buffer-pool';
import { ERROR_PREFIX, OUT_OF_MEMORY_REMEDY } from '../device/device';
import type { Runtime } from '../device/runtime';
import type { Operand, Slot } from './operand';
import type { Shader } from './shader';

/** The device and the settings for which kernels generate code. */
export interface CompilerTarget {
  runtime: Runtime;
  /** Convolutions of at least this many operations multiply in float16. Infinite at float32 precision. */
  minHalfFlopCount: number;
  /** Generates few, small shaders in place of fast ones, for software adapters, where compiling dominates. */
  minimizesCompilation: boolean;
}

/** One step of a program: a shader, or a function that encodes its own commands. */
export interface Instruction {
  action: Shader | (() => void);
  reads: Slot[];
  writes: Slot[];
  /** Returns an equivalent instruction that skips the writes that nothing reads. */
  prune?: (isLive: (slot: Slot) => boolean) => Instruction;
}

function toInstruction(shader: Shader): Instruction {
  const bindings = Object.values(shader.bindings);
  return {
    action: shader,
    reads: bindings.filter(({ access }) => access === 'read').map(({ operand }) => operand.slot),
    writes: bindings.filter(({ access }) => access !== 'read').map(({ operand }) => operand.slot),
  };
}

/**
 * Checks that a tensor of `shape` fits in one buffer.
 * @throws OUT_OF_MEMORY if it exceeds the adapter's buffer size limit.
 */
export function assertBufferSize({ maxByteLength }: BufferPool, shape: number[]): void {
  const byteLength = countElements(shape) * Float32Array.BYTES_PER_ELEMENT;
  if (byteLength <= maxByteLength) return;
  const message = `a tensor of shape [${shape}] needs ${byteLength} bytes, but the adapter's limit is ${maxByteLength}; ${OUT_OF_MEMORY_REMEDY}`;
  throw new MiError('OUT_OF_MEMORY', ERROR_PREFIX, message);
}

/** Collects the instructions that kernels emit. Nothing runs and no memory is allocated until a `Program` runs them. */
export class ProgramBuilder {
  readonly target: CompilerTarget;
  readonly instructions: Instruction[] = [];
  readonly #memoized = new Map<string, unknown>();
  #slotCount = 0;

  constructor(target: CompilerTarget) {
    this.target = target;
  }

  get limits(): GPUSupportedLimits {
    return this.target.runtime.device.native.limits;
  }

  /**
   * Declares a tensor with undefined contents.
   * @throws SHAPE_MISMATCH for a negative or fractional size; OUT_OF_MEMORY above the adapter's buffer size limit.
   */
  allocate(shape: number[], dtype: tf.DataType = 'float32'): Operand {
    const { pool } = this.target.runtime;
    assertOutputShape(ERROR_PREFIX, shape);
    assertBufferSize(pool, shape);
    const byteLength = countElements(shape) * Float32Array.BYTES_PER_ELEMENT;
    return {
      slot: { id: this.#slotCount++, byteLength, sizeClass: pool.getSizeClass(byteLength) },
      shape,
      dtype,
    };
  }

  /** Emits a shader. An in-place update invalidates all memoized results. */
  dispatch(shader: Shader): void {
    if (Object.values(shader.bindings).some(({ access }) => access === 'update')) this.#memoized.clear();
    this.instructions.push(toInstruction(shader));
  }

  /** Emits a shader with several outputs, and generates it again once it is known which of them are read. */
  dispatchPrunable(createShader: (isLive: (slot: Slot) => boolean) => Shader): void {
    const prune: Instruction['prune'] = (isLive) => toInstruction(createShader(isLive));
    this.instructions.push({ ...prune(() => true), prune });
  }

  /**
   * Emits a computation once per program, so that a backward pass reuses what the forward pass computed.
   * @param key Identifies the computation; operands in it are compared by slot and shape.
   */
  memoize<Result>(key: unknown[], emit: () => Result): Result {
    const serializedKey = JSON.stringify(key);
    if (!this.#memoized.has(serializedKey)) this.#memoized.set(serializedKey, emit());
    return this.#memoized.get(serializedKey) as Result;
  }
}
