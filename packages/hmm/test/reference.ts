// Reference implementations: enumeration of all paths, and the textbook recursions in log space.
import { argMax, dot, logSumExp, Random, range, softmax, sum, toNested } from '@mi/core';
import { expect } from 'vitest';
import { expectClose } from '../../../test/matchers';
import { computeReferenceLogMixture, createRandomCovariance } from '../../gmm/test/helpers';
import { GmmHmm } from '../src';

export const PARAMETER_NAMES = ['start', 'transitions', 'weights', 'means', 'covariances'] as const;

export interface ReferenceChain {
  start: number[];
  transitions: number[][];
  minDurations?: number[];
  /** The transition matrix into each frame, which replaces `transitions`. */
  frameTransitions?: number[][][];
}

/** Returns the number of trailing entries of `path` that equal its last. */
function getCurrentDuration(path: number[]): number {
  return path.length - 1 - path.findLastIndex((state) => state !== path.at(-1));
}

/** Returns whether the step from frame `frame` - 1 into `frame` is forced by a minimum duration. */
function isForcedStep({ minDurations }: ReferenceChain, path: number[], frame: number): boolean {
  return getCurrentDuration(path.slice(0, frame)) < (minDurations?.[path[frame - 1]] ?? 1);
}

/** Lists every state sequence, with its joint log-probability with the frames. */
export function enumeratePaths(chain: ReferenceChain, table: number[][]) {
  let paths = chain.start.map((probability, state) => ({
    path: [state],
    score: Math.log(probability) + table[0][state],
  }));
  for (let frame = 1; frame < table.length; frame++) {
    const matrix = chain.frameTransitions?.[frame] ?? chain.transitions;
    paths = paths.flatMap(({ path, score }) => {
      const from = path[frame - 1];
      const isForced = isForcedStep(chain, path, frame);
      return table[frame].map((emission, to) => ({
        path: [...path, to],
        score: score + Math.log(isForced ? Number(to === from) : matrix[from][to]) + emission,
      }));
    });
  }
  const logLikelihood = logSumExp(paths.map(({ score }) => score));
  const computeLogJoint = (predicate: (path: number[]) => boolean) =>
    logSumExp(paths.map(({ path, score }) => (predicate(path) ? score : -Infinity)));
  return {
    logLikelihood,
    bestPath: paths[argMax(paths.map(({ score }) => score))],
    computeLogJoint,
    computePosterior: (predicate: (path: number[]) => boolean) =>
      Math.exp(computeLogJoint(predicate) - logLikelihood),
  };
}

/** Returns what every kind of inference must give, by enumeration. `chain` must cover one frame more than `table`. */
export function inferByEnumeration(chain: ReferenceChain, table: number[][]) {
  const states = range(chain.start.length);
  const frames = range(table.length);
  const { logLikelihood, bestPath, computePosterior } = enumeratePaths(chain, table);
  const prefixes = frames.map((frame) => enumeratePaths(chain, table.slice(0, frame + 1)));
  const extended = enumeratePaths(chain, [...table, states.map(() => 0)]);
  const mapCells = (getValue: (frame: number, isInState: (path: number[]) => boolean) => number) =>
    frames.map((frame) => states.map((state) => getValue(frame, (path) => path[frame] === state)));
  const countTransitions = (from: number, to: number) =>
    sum(
      frames
        .slice(1)
        .map((frame) =>
          computePosterior(
            (path) => path[frame - 1] === from && path[frame] === to && !isForcedStep(chain, path, frame),
          ),
        ),
    );
  return {
    logLikelihood,
    bestPath,
    logAlpha: mapCells((frame, isInState) => prefixes[frame].computeLogJoint(isInState)),
    filtered: mapCells((frame, isInState) => prefixes[frame].computePosterior(isInState)),
    smoothed: mapCells((_, isInState) => computePosterior(isInState)),
    transitionCounts: states.map((from) => states.map((to) => countTransitions(from, to))),
    next: states.map((state) => extended.computePosterior((path) => path.at(-1) === state)),
  };
}

/** Asserts that every inference method of `model` agrees with {@link inferByEnumeration}. */
export function expectInferenceMatches(
  model: any,
  sequence: unknown[],
  expected: ReturnType<typeof inferByEnumeration>,
): void {
  const [filtered, smoothed, decoded] = [
    model.filter(sequence),
    model.smooth(sequence),
    model.decode(sequence),
  ];
  expectClose(model.logLikelihood(sequence), expected.logLikelihood);
  expectClose(model.forward(sequence).logAlpha, expected.logAlpha);
  expectClose(filtered.probabilities, expected.filtered);
  expectClose(filtered.next, expected.next);
  expectClose(smoothed.probabilities, expected.smoothed);
  expectClose(smoothed.transitionCounts, expected.transitionCounts);
  expectClose(decoded.logProbability, expected.bestPath.score);
  expect(decoded.path).toEqual(expected.bestPath.path);
  const logBeta = toNested(model.backward(sequence).logBeta);
  expectClose(
    expected.logAlpha.map((row, frame) =>
      row.map((logAlpha, state) => Math.exp(logAlpha + logBeta[frame][state] - expected.logLikelihood)),
    ),
    expected.smoothed,
  );
  const stream = model.stream({ lag: sequence.length - 1 });
  const updates = sequence.map((frame) => stream.push(frame));
  expectClose(
    updates.map(({ probabilities }) => probabilities),
    expected.filtered,
  );
  expectClose(updates.at(-1).smoothed.probabilities, expected.smoothed[0]);
}

export function inferInLogSpace({ start, transitions }: ReferenceChain, table: number[][]) {
  const logAlpha = [start.map((probability, state) => Math.log(probability) + table[0][state])];
  for (const row of table.slice(1)) {
    const previous = logAlpha.at(-1)!;
    logAlpha.push(
      row.map(
        (emission, to) =>
          emission + logSumExp(previous.map((log, from) => log + Math.log(transitions[from][to]))),
      ),
    );
  }
  const logBeta = [start.map(() => 0)];
  for (const row of table.slice(1).reverse()) {
    const next = logBeta[0];
    logBeta.unshift(
      transitions.map((probabilities) =>
        logSumExp(probabilities.map((probability, to) => Math.log(probability) + row[to] + next[to])),
      ),
    );
  }
  return {
    logAlpha,
    logBeta,
    logLikelihood: logSumExp(logAlpha.at(-1)!),
    filtered: logAlpha.map((row) => [...softmax(row)]),
    smoothed: logAlpha.map((row, frame) => [
      ...softmax(row.map((log, state) => log + logBeta[frame][state])),
    ]),
  };
}

/** Returns the centered value of `column` at `frame`, or its last observed one, or 0. */
function getHeldValue({ columnCenters }: any, sequence: number[][], frame: number, column: number): number {
  const observed = sequence.slice(0, Math.max(frame + 1, 0)).findLast((row) => !Number.isNaN(row[column]));
  return observed ? observed[column] - (columnCenters?.[column] ?? 0) : 0;
}

/** Returns the chain of saved parameters, with the transition matrices of `sequence` and of one more frame. */
export function createReferenceChain(parameters: any, sequence: number[][]): ReferenceChain {
  const { transitions, transitionInputs = [], transitionCoefficients } = parameters;
  const frameTransitions = range(sequence.length + 1).map((frame) => {
    const inputs = transitionInputs.map((column: number) =>
      getHeldValue(parameters, sequence, frame, column),
    );
    return transitions.map((row: number[], from: number) => [
      ...softmax(
        row.map((probability, to) => Math.log(probability) + dot(inputs, transitionCoefficients?.[from][to])),
      ),
    ]);
  });
  return { ...parameters, frameTransitions };
}

/** Returns ln P(frame | state) under the saved parameters of a `GmmHmm` with full or diagonal covariances. */
export function computeReferenceTable(parameters: any, sequence: number[][]): number[][] {
  const {
    weights,
    means,
    covariances,
    coefficients,
    autoregressiveOrder = 0,
    emissionInputs = [],
    transitionInputs = [],
  } = parameters;
  const observedColumns = range(sequence[0].length).filter(
    (column) => ![...emissionInputs, ...transitionInputs].includes(column),
  );
  const lags = range(autoregressiveOrder).map((index) => index + 1);
  const toMatrix = (covariance: any[]) =>
    covariance.map((entry, row) =>
      Array.isArray(entry) ? entry : covariance.map((_, column) => (column === row ? entry : 0)),
    );
  return sequence.map((values, frame) => {
    const regressors = [
      ...lags.flatMap((lag) =>
        observedColumns.map((column) => getHeldValue(parameters, sequence, frame - lag, column)),
      ),
      ...emissionInputs.map((column: number) => getHeldValue(parameters, sequence, frame, column)),
    ];
    const observed = observedColumns.map((column) =>
      lags.every((lag) => Number.isFinite(sequence[frame - lag]?.[column])) ? values[column] : Number.NaN,
    );
    return range(weights.length).map((state) => {
      const conditionalMeans = means[state].map((mean: number[], mixture: number) =>
        mean.map((value, dimension) => value + dot(regressors, coefficients?.[state][mixture][dimension])),
      );
      return computeReferenceLogMixture(
        observed,
        weights[state],
        conditionalMeans,
        covariances[state].map(toMatrix),
      );
    });
  });
}

/** With `isSparse`, about half of the probabilities are 0 or 1e-200. */
export function createRandomChain(random: Random, stateCount: number, isSparse = false): ReferenceChain {
  const drawRow = (denseState: number) => [
    ...softmax(
      range(stateCount).map(
        (state) =>
          random.normal() +
          (isSparse && state !== denseState ? [0, 0, -460, -Infinity][random.integer(4)] : 0),
      ),
    ),
  ];
  return { start: drawRow(0), transitions: range(stateCount).map(drawRow) };
}

/** Returns nested arrays of normal values. */
export function drawArray(random: Random, shape: number[], deviation = 1): any {
  return shape.length === 0
    ? random.normal(0, deviation)
    : range(shape[0]).map(() => drawArray(random, shape.slice(1), deviation));
}

export function createRandomParameters(
  random: Random,
  stateCount: number,
  mixtureCount: number,
  dimensionCount: number,
) {
  const mapGaussians = <Value>(create: () => Value) =>
    range(stateCount).map(() => range(mixtureCount).map(create));
  return {
    ...createRandomChain(random, stateCount),
    weights: mapGaussians(() => 1 / mixtureCount),
    means: drawArray(random, [stateCount, mixtureCount, dimensionCount], 2),
    covariances: mapGaussians(() => createRandomCovariance(random, dimensionCount)),
  };
}

export function createRandomModel(
  seed: number,
  stateCount = 3,
  mixtureCount = 2,
  dimensionCount = 3,
): GmmHmm {
  return new GmmHmm(createRandomParameters(new Random(seed), stateCount, mixtureCount, dimensionCount));
}

/** Returns a one-dimensional model with one Gaussian of variance 1 per state. */
export function createUnitVarianceModel(
  chain: { start: number[]; transitions: number[][] },
  means: number[],
): GmmHmm {
  return new GmmHmm({
    ...chain,
    weights: means.map(() => [1]),
    means: means.map((mean) => [[mean]]),
    covariances: means.map(() => [[1]]),
  });
}

/** A symmetric chain of two states that stays with probability 0.9. */
export const STICKY_CHAIN = {
  start: [0.5, 0.5],
  transitions: [
    [0.9, 0.1],
    [0.1, 0.9],
  ],
};

export function sampleSequences(model: GmmHmm, lengths: number[], seed = 0): number[][][] {
  return lengths.map((length, index) =>
    toNested(model.sample(length, { seed: 1000 * seed + index }).sequence),
  );
}

/** Converts values to a one-dimensional sequence. */
export function toColumn(values: number[]): number[][] {
  return values.map((value) => [value]);
}
