import * as tf from '@tensorflow/tfjs';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { createReplayable, type RecordingBackend, type Trace } from '../src';

/** Replays a trace by calling the `cpu` kernels again. */
function interpretTrace(trace: Trace, inputs: readonly tf.Tensor[]): tf.Tensor[] {
  return tf.tidy(() => {
    const tensors = trace.values.map(({ source, shape, dtype }) => {
      if (source.kind === 'input') return inputs[source.inputIndex];
      if (source.kind === 'variable') return source.variable;
      if (source.kind === 'captured') return source.tensor;
      return source.kind === 'constant' ? tf.tensor(source.data as Float32Array, shape, dtype) : undefined!;
    });
    for (const { name, inputs, attributes, outputs } of trace.kernels) {
      const operands = Object.fromEntries(
        Object.entries(inputs).map(([key, index]) => [key, tensors[index]]),
      );
      tensors[outputs[0]] = tf.engine().runKernel(name, operands, attributes) as tf.Tensor;
    }
    return trace.outputs.map((index) => tensors[index]);
  });
}

let liveRecordingCount = 0;
let isStale = false;

const recordingHooks: RecordingBackend = {
  beginRecording: () => ({
    abort() {},
    finish(trace) {
      liveRecordingCount++;
      return {
        replay: (inputs) => (isStale ? undefined : interpretTrace(trace, inputs)),
        dispose: () => void liveRecordingCount--,
      };
    },
  }),
};

/** Runs `compute` on the scalars 1 to 5, and returns its results and how often it was called. */
function runFiveTimes(compute: (x: tf.Tensor) => tf.Tensor, beforeRun?: (value: number) => void) {
  let callCount = 0;
  using replayable = createReplayable(({ x }) => {
    callCount++;
    return [compute(x)];
  });
  const results = [1, 2, 3, 4, 5].map((value) => {
    beforeRun?.(value);
    return replayable.run({ x: tf.scalar(value) })[0].dataSync()[0];
  });
  return { results, callCount };
}

beforeEach(async () => {
  await tf.setBackend('cpu');
  Object.assign(tf.backend(), recordingHooks);
  isStale = false;
});
afterEach(() => expect(liveRecordingCount).toBe(0));

describe('createReplayable', () => {
  test('replays from the third call with new inputs', () => {
    expect(runFiveTimes((x) => tf.add(tf.mul(x, 2), 1))).toEqual({ results: [3, 5, 7, 9, 11], callCount: 2 });
  });

  test('calls the function directly on a backend without recording', () => {
    Reflect.deleteProperty(tf.backend(), 'beginRecording');
    expect(runFiveTimes((x) => tf.neg(x))).toEqual({ results: [-1, -2, -3, -4, -5], callCount: 5 });
  });

  test('replays a gradient, which reads tensors that the tape saved', () => {
    const outcome = runFiveTimes(tf.grad((x) => tf.square(tf.relu(x))));
    expect(outcome).toEqual({ results: [2, 4, 6, 8, 10], callCount: 2 });
  });

  test('reads the current value of a variable', () => {
    const weight = tf.variable(tf.scalar(0));
    const outcome = runFiveTimes(
      (x) => tf.mul(x, weight),
      (value) => weight.assign(tf.scalar(value)),
    );
    expect(outcome).toEqual({ results: [1, 4, 9, 16, 25], callCount: 2 });
  });

  test('does not replay a function whose constants change', () => {
    let offset = 0;
    expect(runFiveTimes((x) => tf.add(x, offset++))).toEqual({ results: [1, 3, 5, 7, 9], callCount: 5 });
  });

  test('does not replay a function that reads a tensor on the host', () => {
    const { results } = runFiveTimes((x) => (x.dataSync()[0] > 3 ? tf.neg(x) : x));
    expect(results).toEqual([1, 2, 3, -4, -5]);
  });

  test('does not replay a function that assigns a variable', () => {
    const latest = tf.variable(tf.scalar(0));
    runFiveTimes((x) => {
      latest.assign(tf.neg(x));
      return x;
    });
    expect(latest.dataSync()[0]).toBe(-5);
  });

  test('records again when the backend reports a stale recording', () => {
    const outcome = runFiveTimes(tf.neg, (value) => {
      isStale = value === 4;
    });
    expect(outcome).toEqual({ results: [-1, -2, -3, -4, -5], callCount: 3 });
  });

  test('keeps at most four recordings', () => {
    using replayable = createReplayable(({ x }) => [tf.sum(x)]);
    for (const size of [1, 2, 3, 4, 5, 6])
      for (const _ of [1, 2, 3]) expect(replayable.run({ x: tf.ones([size]) })[0].arraySync()).toBe(size);
    expect(liveRecordingCount).toBe(4);
  });

  test('is differentiable after it has been recorded', () => {
    using replayable = createReplayable(({ x }) => [tf.square(x)]);
    const square = (x: tf.Tensor) => replayable.run({ x })[0];
    for (const value of [1, 2, 3]) square(tf.scalar(value));
    expect(tf.grad(square)(tf.scalar(4)).arraySync()).toBe(8);
  });

  test('restores the engine when the function throws', () => {
    using replayable = createReplayable(({ x }) => [tf.reshape(x, [2])]);
    for (const _ of [1, 2]) expect(() => replayable.run({ x: tf.scalar(1) })).toThrow('shape');
    expect(Object.hasOwn(tf.engine(), 'runKernel')).toBe(false);
  });
});
