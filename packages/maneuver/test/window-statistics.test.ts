import { mean, range, sum } from '@mi/core';
import * as fc from 'fast-check';
import { describe, test } from 'vitest';
import { expectClose } from '../../../test/matchers';
import { WindowStatistics } from '../src/features/window-statistics';

/** The statistics of the last of `values`, by their definitions. */
function computeReference(values: number[], lag: number, lengths: number[]) {
  const value = values.at(-1);
  const windows = lengths.flatMap((length) => {
    const window = values.slice(-length);
    const center = mean(window);
    const integrals = range(window.length).map((index) => sum(window.slice(0, index + 1)) / length);
    const deviation = Math.sqrt(mean(window.map((entry) => (entry - center) ** 2)));
    return [
      center,
      value - center,
      deviation,
      Math.min(...window),
      Math.max(...window),
      Math.min(...integrals),
      Math.max(...integrals),
    ];
  });
  return [
    value,
    value - values[Math.max(0, values.length - 1 - lag)],
    ...windows,
    Math.min(1, values.length / lengths.at(-1)),
  ];
}

describe('WindowStatistics', () => {
  test('matches the definitions at every frame', () => {
    const series = fc.array(fc.integer({ min: -8, max: 8 }), { minLength: 1, maxLength: 70, size: 'max' });
    const windowLengths = fc.uniqueArray(fc.integer({ min: 1, max: 17 }), { minLength: 1, maxLength: 4 });
    const property = fc.property(
      series,
      fc.integer({ min: 1, max: 9 }),
      windowLengths,
      (values, lag, unsortedLengths) => {
        const lengths = unsortedLengths.toSorted((a, b) => a - b);
        const statistics = new WindowStatistics(1, { lag, lengths });
        const actual = values.map((value) => {
          const features = new Float64Array(statistics.featureCount);
          statistics.push(Float64Array.of(value), features);
          return features;
        });
        expectClose(
          actual,
          values.map((_, index) => computeReference(values.slice(0, index + 1), lag, lengths)),
          { tolerance: 1e-6 },
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
