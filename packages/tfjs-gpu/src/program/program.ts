import { sum } from '@mi/core';
import type { PooledBuffer } from '../device/buffer-pool';
import type { DispatchCommand } from '../device/command-queue';
import { BufferUsage } from '../device/flags';
import type { Runtime } from '../device/runtime';
import type { Instruction, ProgramBuilder } from './builder';
import type { Slot } from './operand';
import { assembleShader, type Shader } from './shader';

interface Step {
  execute(): void;
  /** Slots that are first used by this step. */
  acquiredSlots: Slot[];
  /** Slots that are last used by this step. */
  releasedSlots: Slot[];
}

/** The minimum offset alignment that every adapter supports, which also bounds the size of a shader's arguments. */
const UNIFORM_BYTES = 256;
const MAX_GRID_WIDTH = 65535;
const MAX_CACHED_BIND_GROUP_COUNT = 64;

/** Removes the instructions whose results reach neither an output nor an input that is updated in place. */
function eliminateDeadCode(instructions: Instruction[], inputs: Slot[], outputs: Slot[]): Instruction[] {
  const liveSlots = new Set([...inputs, ...outputs]);
  const liveInstructions: Instruction[] = [];
  const isLive = (slot: Slot) => liveSlots.has(slot);
  for (const original of instructions.toReversed()) {
    if (!original.writes.some(isLive)) continue;
    const instruction = original.prune?.(isLive) ?? original;
    for (const slot of instruction.reads) liveSlots.add(slot);
    liveInstructions.push(instruction);
  }
  return liveInstructions.reverse();
}

/** Returns a function that dispatches `shader` on the buffers that its slots hold at that time. */
function prepareDispatch(
  { runtime, minimizesCompilation }: ProgramBuilder['target'],
  shader: Shader,
  uniformBinding: GPUBufferBinding,
  uniformData: Int32Array,
): () => void {
  const { label, workgroupCount } = shader;
  if (workgroupCount === 0) return () => {};
  const { code, bindingTypes, uniforms } = assembleShader(shader, !minimizesCompilation);
  uniformData.set(uniforms);
  const pipeline = runtime.pipelines.getPipeline(code, bindingTypes);
  const slots = Object.values(shader.bindings).map(({ operand }) => operand.slot);
  const byteCount = sum([...new Set(slots)].map(({ byteLength }) => byteLength));
  const gridHeight = Math.ceil(workgroupCount / MAX_GRID_WIDTH);
  const gridWidth = Math.ceil(workgroupCount / gridHeight);
  const commands = new Map<string, DispatchCommand>();
  const getOrCreateCommand = (): DispatchCommand => {
    const buffers = slots.map(({ buffer }) => buffer as PooledBuffer);
    const key = buffers.map(({ id }) => id).join();
    const cached = commands.get(key);
    if (cached) return cached;
    const resources = [uniformBinding, ...buffers.map(({ native }) => ({ buffer: native }))];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const bindGroup = runtime.device.native.createBindGroup({ layout: pipeline.bindGroupLayout, entries });
    if (commands.size === MAX_CACHED_BIND_GROUP_COUNT) commands.clear();
    const command = { pipeline, bindGroup, buffers, gridWidth, gridHeight };
    commands.set(key, command);
    return command;
  };
  let command: DispatchCommand | undefined;
  return () => {
    if (!command?.buffers.every((buffer, index) => buffer === slots[index].buffer))
      command = getOrCreateCommand();
    runtime.queue.dispatch(command, runtime.profiler?.addDispatch({ label, workgroupCount, byteCount }));
  };
}

/** A fixed sequence of dispatches. It holds tensor memory only while it runs. */
export class Program {
  /** The indices of the inputs that it modifies in place. */
  readonly updatedInputIndices: number[];
  readonly #runtime: Runtime;
  readonly #inputs: Slot[];
  readonly #steps: Step[];
  /** Outputs that no instruction writes, which are empty tensors. */
  readonly #unwrittenOutputs: Slot[];

  /** Starts compiling the instructions of `builder` that `outputs` need. */
  constructor(builder: ProgramBuilder, inputs: Slot[], outputs: Slot[]) {
    const { target } = builder;
    const { device } = target.runtime;
    const instructions = eliminateDeadCode(builder.instructions, inputs, outputs);
    const uniformData = new Int32Array(
      (Math.max(instructions.length, 1) * UNIFORM_BYTES) / Int32Array.BYTES_PER_ELEMENT,
    );
    const buffer = device.createBuffer(uniformData.byteLength, BufferUsage.UNIFORM | BufferUsage.COPY_DST);
    const assignedSlots = new Set(inputs);
    const lastSteps = new Map<Slot, Step>();
    this.#steps = instructions.map(({ action, reads, writes }, index) => {
      const binding = { buffer, offset: index * UNIFORM_BYTES, size: UNIFORM_BYTES };
      const data = new Int32Array(
        uniformData.buffer,
        binding.offset,
        UNIFORM_BYTES / Int32Array.BYTES_PER_ELEMENT,
      );
      const execute = typeof action === 'function' ? action : prepareDispatch(target, action, binding, data);
      const step: Step = { execute, acquiredSlots: [], releasedSlots: [] };
      for (const slot of [...reads, ...writes]) {
        if (!assignedSlots.has(slot)) step.acquiredSlots.push(slot);
        assignedSlots.add(slot);
        lastSteps.set(slot, step);
      }
      return step;
    });
    for (const slot of [...inputs, ...outputs]) lastSteps.delete(slot);
    for (const [slot, step] of lastSteps) step.releasedSlots.push(slot);
    device.native.queue.writeBuffer(buffer, 0, uniformData);
    const writtenSlots = new Set(instructions.flatMap(({ writes }) => writes));
    this.updatedInputIndices = [...inputs.keys()].filter((index) => writtenSlots.has(inputs[index]));
    this.#runtime = target.runtime;
    this.#inputs = inputs;
    this.#unwrittenOutputs = [...new Set(outputs).difference(assignedSlots)];
  }

  /** Queues all dispatches. Afterwards, each output slot that is not an input holds a buffer that the caller owns. */
  run(inputBuffers: readonly PooledBuffer[]): void {
    const { pool } = this.#runtime;
    for (const [index, slot] of this.#inputs.entries()) slot.buffer = inputBuffers[index];
    for (const slot of this.#unwrittenOutputs) slot.buffer = pool.acquire(slot.sizeClass);
    for (const { execute, acquiredSlots, releasedSlots } of this.#steps) {
      for (const slot of acquiredSlots) slot.buffer = pool.acquire(slot.sizeClass, slot.buffer);
      execute();
      for (const slot of releasedSlots) pool.release(slot.buffer as PooledBuffer);
    }
  }
}
