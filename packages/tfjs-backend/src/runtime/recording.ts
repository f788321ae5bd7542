import { countElements } from '@mi/core';
import type { Recorder, Recording, Trace } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import { Tape } from './tape';
import type { TensorData } from './tensor-data';
import type { TensorHeap } from './tensor-heap';

/** What a recording needs of its backend. */
interface RecordingHost extends tf.KernelBackend {
  readonly data: tf.DataStorage<TensorData>;
  readonly tensorHeap: TensorHeap;
}

/** Returns the ids of the variables and other tensors that the function read from outside. */
function listExternalDataIds({ values }: Trace): Set<tf.TensorInfo['dataId']> {
  return new Set(
    values.flatMap(({ source }) => {
      if (source.kind === 'variable') return [source.variable.dataId];
      return source.kind === 'captured' ? [source.tensor.dataId] : [];
    }),
  );
}

/** Returns whether a replay of `tape` on other inputs and variable values computes what the function would. */
function canReplay(backend: RecordingHost, tape: Tape, trace: Trace, inputs: readonly tf.Tensor[]): boolean {
  const variableData = trace.variables.map(({ dataId }) => backend.data.get(dataId));
  const externalIds = listExternalDataIds(trace);
  return (
    tape.isReplayable &&
    !inputs.some(({ dataId }) => externalIds.has(dataId)) &&
    ![...tape.inputs, ...variableData].some((data) => tape.hostReadData.has(data))
  );
}

function createRecording(
  backend: RecordingHost,
  tape: Tape,
  trace: Trace,
  outputs: readonly tf.Tensor[],
): Recording | undefined {
  const { tensorHeap } = backend;
  const { executor } = tensorHeap;
  const outputBlocks = outputs.map(({ dataId, shape, dtype }) => ({
    address: tensorHeap.getAddress(backend.data.get(dataId)),
    shape,
    dtype,
  }));
  // The caller will dispose of the outputs, so their blocks pass to the tape.
  const externalIds = listExternalDataIds(trace);
  const ownedOutputs = outputs
    .filter(({ dataId }) => !externalIds.has(dataId))
    .map(({ dataId }) => backend.data.get(dataId));
  tensorHeap.evict((data) => tape.ownsBlock(data.address) || ownedOutputs.includes(data));
  const variables = trace.variables.map((variable) => ({ variable, dataId: variable.dataId }));
  const dependencies = Array.from(tape.dependencies, ([data, derivedBlocks]) => ({
    data,
    address: data.address,
    derivedBlocks,
  }));
  const isValid = () =>
    tape.isReplayable &&
    backend.tensorHeap === tensorHeap &&
    variables.every(({ variable, dataId }) => variable.dataId === dataId) &&
    dependencies.every(
      ({ data, address, derivedBlocks }) =>
        data.address === address && (!derivedBlocks || data.derivedBlocks === derivedBlocks),
    );
  if (!isValid()) return undefined;
  executor.tapes.add(tape);
  return {
    replay(inputs) {
      if (!isValid()) return undefined;
      for (const { inputIndex, address, isInteger } of tape.inputSlots)
        tensorHeap.copyTo(backend.data.get(inputs[inputIndex].dataId), address, isInteger);
      for (const data of tape.mutatedData) tensorHeap.discardDerivedBlocks(data);
      for (const job of tape.jobs) executor.runJob(job);
      return outputBlocks.map(({ address, shape, dtype }) => {
        const dataId = backend.write(
          tensorHeap.readBlock(address, countElements(shape), dtype),
          shape,
          dtype,
        );
        return { dataId, shape, dtype };
      });
    },
    dispose: () => executor.releaseTape(tape),
  };
}

/**
 * Starts recording the WebAssembly jobs that kernels run, with their addresses. A replay runs only those jobs. It is
 * unavailable if a kernel of `cpu` reads anything but constants, or if the call needs too much memory.
 * @param inputs The tensors that a replay replaces.
 */
export function beginRecording(backend: RecordingHost, inputs: readonly tf.Tensor[]): Recorder {
  const { executor } = backend.tensorHeap;
  const tape = new Tape(
    executor.kernels.heap,
    inputs.map(({ dataId }) => backend.data.get(dataId)),
  );
  executor.activeTape = tape;
  return {
    finish(trace, outputs) {
      let recording: Recording | undefined;
      try {
        const hasFloatOutputs = outputs.every(({ dtype }) => dtype === 'float32' || dtype === 'bool');
        if (hasFloatOutputs && canReplay(backend, tape, trace, inputs))
          recording = createRecording(backend, tape, trace, outputs);
      } finally {
        executor.activeTape = undefined;
        if (!recording) executor.releaseTape(tape);
      }
      return recording;
    },
    abort() {
      executor.activeTape = undefined;
      executor.releaseTape(tape);
    },
  };
}
