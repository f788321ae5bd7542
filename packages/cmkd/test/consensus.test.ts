import { softmax, sum } from '@mi/core';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import {
  computeConsensusFeatures,
  consensusSoftLabels,
  softLabelRows,
  subjectAgreement,
  subjectReliability,
} from '../src';

const tolerance = 5e-7;

/** Returns the consensus of trials that all share one stimulus. */
const computeSoftLabel = (logits, options, subjects?) =>
  consensusSoftLabels({ logits, stimuli: logits.map(() => 'a'), subjects }, options).get('a')!;

const twoSubjectOutputs = {
  logits: [
    [2, 0],
    [0, 2],
    [0, 9],
    [0, 9],
    [1, 0],
    [0, 9],
  ],
  stimuli: ['a', 'b', 'a', 'b', 'c', 'c'],
  subjects: ['accurate', 'accurate', 'constant', 'constant', 'accurate', 'constant'],
};
const reliability = new Map(Object.entries({ accurate: Math.log(3), constant: 0 }));

describe('consensusSoftLabels', () => {
  test("matches the paper's example at T = 20", () => {
    const logits = [
      [0.23, 0.66, 0.11, 0.1],
      [0.43, 0.64, 0.31, 0.62],
    ];
    expectClose(computeSoftLabel(logits, { temperature: 20 }), [0.249274, 0.253295, 0.247783, 0.249648], {
      tolerance,
    });
  });

  test('gives each subject one vote, whatever its trial count', () => {
    const logits = [
      [3, 0],
      [3, 0],
      [3, 0],
      [0, 3],
    ];
    expectClose(computeSoftLabel(logits, {}, ['x', 'x', 'x', 'y']), [0.5, 0.5]);
    expectClose(computeSoftLabel(logits, { temperature: 1 }), softmax([2.25, 0.75]));
  });

  test('limits the influence of an outlier with the methods median and probabilities', () => {
    const logits = [
      [1, 0],
      [102, 100],
      [0, 50],
    ];
    expect(computeSoftLabel(logits, {})[0]).toBeLessThan(0.01);
    expectClose(computeSoftLabel(logits, { method: 'median', temperature: 1 }), softmax([1, 0]));
    const expected = (softmax([1, 0])[0] + softmax([2, 0])[0]) / 3;
    expectClose(computeSoftLabel(logits, { method: 'probabilities', temperature: 1 })[0], expected);
  });

  test('ignores a subject whose reliability is 0', () => {
    expectClose(consensusSoftLabels(twoSubjectOutputs, { reliability }).get('c'), softmax([1, 0], 2));
  });

  test.each([
    [{ method: 'reliability' }, /missing: options.reliability/],
    [{ method: 'median', reliability }, /requires method "reliability"/],
    [{ reliability: new Map([['accurate', 1]]) }, /subject "constant"/],
  ])('throws for the inconsistent options %o', (options, message) => {
    expect(() => consensusSoftLabels(twoSubjectOutputs, options)).toThrow(message);
  });

  test('returns distributions that are invariant to trial order and to a shift of the logits', () => {
    const logit = fc.double({ min: -30, max: 30, noNaN: true });
    const trial = fc.record({
      row: fc.tuple(logit, logit, logit),
      shift: logit,
      stimulus: fc.nat(2),
      subject: fc.nat(3),
    });
    const methods = fc.constantFrom('logits', 'probabilities', 'median');
    const property = fc.property(fc.array(trial, { minLength: 1 }), methods, (trials, method) => {
      const computeConsensus = (orderedTrials, isShifted) =>
        consensusSoftLabels(
          {
            logits: orderedTrials.map(({ row, shift }) =>
              row.map((value) => value + (isShifted ? shift : 0)),
            ),
            stimuli: orderedTrials.map(({ stimulus }) => stimulus),
            subjects: orderedTrials.map(({ subject }) => subject),
          },
          { method },
        );
      const transformed = computeConsensus(trials.toReversed(), true);
      for (const [id, probabilities] of computeConsensus(trials, false)) {
        expect(sum(probabilities)).toBeCloseTo(1, 9);
        expectClose(transformed.get(id), probabilities, { tolerance });
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test('accepts a strided view', () => {
    const logits = { data: Float32Array.of(1, 3, 0, 0), shape: [2, 2], stride: [1, 2], offset: 0 };
    expectClose(consensusSoftLabels({ logits, stimuli: [1, 1] }).get(1), softmax([1, 0]));
  });

  test('returns an empty map for no trials', () => {
    expect(consensusSoftLabels({ logits: [], stimuli: [] }).size).toBe(0);
  });

  test('throws an error that names the invalid input', () => {
    expect(() => computeSoftLabel([[1, Number.NaN]], {})).toThrow(/logits\[0\]\[1\] is NaN/);
    expect(() => computeSoftLabel([[1, 2], [1]], {})).toThrow(/logits\[1\] must have shape/);
    expect(() => computeSoftLabel([[1, 2]], { temperature: 0 })).toThrow(/temperature must be/);
    expect(() => consensusSoftLabels({ logits: [[1, 2]], stimuli: [] })).toThrow(/stimuli must have 1/);
  });
});

describe('computeConsensusFeatures', () => {
  const outputs = {
    features: [0, 2, 4, 100].map((value) => [[value], [-value]]),
    stimuli: [7, 7, 7, 7],
    subjects: ['x', 'x', 'y', 'z'],
  };

  test.each([
    ['mean', {}, 35],
    ['median', { method: 'median' }, 4],
    ['weighted mean', { reliability: new Map(Object.entries({ x: 2, y: 1, z: 0 })) }, 2],
  ])('takes the %s over subjects for each frame', (_, options, expected) => {
    expectClose(computeConsensusFeatures(outputs, options).get(7), [[expected], [-expected]]);
  });

  test('throws SHAPE_MISMATCH if stimuli has another length', () => {
    expect(() => computeConsensusFeatures({ ...outputs, stimuli: [7] })).toThrow(
      matchMiError('SHAPE_MISMATCH', 'stimuli'),
    );
  });
});

describe('subjectReliability', () => {
  test('returns the smoothed log odds, and 0 at chance', () => {
    expect(subjectReliability(twoSubjectOutputs, new Map(Object.entries({ a: 0, b: 1 })))).toEqual(
      reliability,
    );
  });
});

describe('subjectAgreement', () => {
  test('counts one vote per subject', () => {
    const logits = [
      [0, 1],
      [0, 3],
      [0, 1],
      [5, 0],
    ];
    const agreements = subjectAgreement({ logits, stimuli: [7, 7, 7, 7], subjects: [1, 1, 2, 3] });
    expect(agreements.get(7)).toEqual({ votes: [1, 2], majority: 1, agreement: 2 / 3 });
  });
});

describe('softLabelRows', () => {
  test('returns zeros for a stimulus without a trial and lists it as missing', () => {
    const { softLabels, missing } = softLabelRows(new Map([['a', [0.25, 0.75]]]), ['b', 'a']);
    expect([...softLabels.data]).toEqual([0, 0, 0.25, 0.75]);
    expect(missing).toEqual(['b']);
  });
});
