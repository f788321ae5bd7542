import { Random, range, toNdArray, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { maskValues } from '../../gmm/test/helpers';
import { GmmHmm } from '../src';
import { getParameterCache } from '../src/kernels';
import { createRandomModel, sampleSequences } from './reference';

const model = createRandomModel(1);
const [sequence, otherSequence] = sampleSequences(model, [120, 30]).map((frames) =>
  maskValues(new Random(1), frames, 0.1),
);
const STREAM_OPTIONS = [
  {},
  { lag: 0 },
  { lag: 4 },
  { window: 1 },
  { window: 10 },
  { window: 10, lag: 9 },
  { window: 10, lag: 2 },
];

describe.each(STREAM_OPTIONS)('HmmStream.push with %j', (options: any) => {
  test('equals offline inference on the frames so far', () => {
    const stream = model.stream(options);
    for (const [index, frame] of sequence.slice(0, 30).entries()) {
      const { frames, logLikelihood, probabilities, state, smoothed } = stream.push(frame);
      const recentFrames = sequence.slice(0, index + 1).slice(-(options.window ?? Infinity));
      expect([frames, logLikelihood]).toEqual([index + 1, model.logLikelihood(recentFrames)]);
      expect(probabilities).toEqual(toNested(model.filter(recentFrames).probabilities).at(-1));
      expect(probabilities[state]).toBe(Math.max(...probabilities));
      expect(smoothed?.frame).toBe(index >= options.lag ? index - options.lag : undefined);
      if (smoothed)
        expectClose(
          smoothed.probabilities,
          toNested(model.smooth(recentFrames).probabilities).at(-1 - options.lag),
        );
    }
  });

  test('gives the one-shot result for chunks of 1, 7, 0 and 100 frames after reset', () => {
    const stream = model.stream(options);
    stream.push(otherSequence);
    stream.reset();
    const bounds = [0, 1, 8, 8, 108];
    const updates = bounds.slice(1).flatMap((end, index) => stream.push(sequence.slice(bounds[index], end)));
    expect(updates).toEqual(model.stream(options).push(sequence).slice(0, 108));
  });
});

describe('HmmStream.push', () => {
  const sharedFrames = sequence.slice(0, 10);

  test('is causal', () => {
    const [first, second] = [sequence, [...sharedFrames, ...otherSequence]].map((frames) =>
      model.stream().push(frames).slice(0, 10),
    );
    expect(second).toEqual(first);
  });

  test('ignores the frames before the window', () => {
    const [first, second] = [sequence, otherSequence].map((history) =>
      model
        .stream({ window: 10 })
        .push([...history, ...sharedFrames])
        .at(-1),
    );
    expect({ ...second, frames: 0 }).toEqual({ ...first, frames: 0 });
  });

  test('is not affected by another stream', () => {
    const [stream, otherStream] = [model.stream({ lag: 2 }), createRandomModel(2).stream()];
    const updates = otherSequence.map((frame) => {
      otherStream.push([9, 9, 9]);
      return stream.push(frame);
    });
    expect(updates).toEqual(model.stream({ lag: 2 }).push(otherSequence));
  });

  test('leaves the stream unchanged when it throws', () => {
    const stream = model.stream({ lag: 2 });
    const updates = otherSequence.map((frame) => {
      expect(() => stream.push([1, Infinity, 1])).toThrow(matchMiError('NON_FINITE', 'frame[1] is Infinity'));
      expect(() => stream.push([1, 1])).toThrow(matchMiError('SHAPE_MISMATCH', '3 dimensions, got 2'));
      return stream.push(frame);
    });
    expect(updates).toEqual(model.stream({ lag: 2 }).push(otherSequence));
  });

  test('accepts a strided frame', () => {
    expect(model.stream().push(toNdArray(Float64Array.of(3, 2, 1), [3]).step(-1))).toEqual(
      model.stream().push([1, 2, 3]),
    );
  });

  test('uses constant WebAssembly memory', () => {
    const { heap } = getParameterCache().workspace;
    const stream = model.stream({ lag: 5 });
    stream.push(sequence);
    const initialBytes = heap.usedBytes;
    for (let frame = 0; frame < 100_000; frame++) stream.push(otherSequence[frame % otherSequence.length]);
    expect(heap.usedBytes).toBe(initialBytes);
  });

  test('continues correctly when other models evict its parameters from the bounded cache', () => {
    const stream = model.stream();
    const largeParameters = createRandomModel(3, 200, 1).toJSON();
    const updates = range(30).map((frame) => {
      GmmHmm.fromJSON(largeParameters).logLikelihood(sharedFrames);
      return stream.push(sequence[frame]);
    });
    expect(updates).toEqual(model.stream().push(sequence.slice(0, 30)));
    expect(getParameterCache().workspace.heap.usedBytes).toBeLessThan(24e6);
  });
});

describe('GmmHmm.stream', () => {
  test('throws INVALID_OPTION unless lag is below window', () => {
    expect(() => model.stream({ window: 3, lag: 3 })).toThrow(
      matchMiError('INVALID_OPTION', 'lag must be below window'),
    );
  });
});
