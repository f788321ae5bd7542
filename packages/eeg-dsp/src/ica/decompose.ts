import { createSeedRule, dot, MiError, Random, readOptions, rule, sum } from '@mi/core';
import { inverse, Matrix } from 'ml-matrix';
import { acquireWorkspace } from '../engine/workspace';
import { computeWhitening, findDataSubspace } from '../linear-algebra/eigen';
import { argsortDescending, getDominantSign, multiplyMatrices } from '../linear-algebra/matrices';
import { orthogonalizeMatrix, runFastIca } from './fastica';
import { runExtendedInfomax } from './infomax';
import type { IcaProgress, IcaStopReason } from './problem';
import { CenteredSamples, WhitenedSamples } from './whitened-samples';

export type IcaMethod = 'infomax' | 'fastica';

export interface IcaOptions {
  /** Extended Infomax, which is the default and EEGLAB's, or FastICA. */
  method?: IcaMethod;
  /** The maximum number of components. The default is the data's rank. */
  components?: number;
  /** EEG channels, such as bad ones, to exclude. */
  exclude?: readonly string[];
  /** The iteration limit of the solver. The default is 500. */
  maxIterations?: number;
  /**
   * The residual below which the fit has converged, by default 1e-5. It is the relative gradient's largest entry for
   * Infomax, and 1 - |cos| of a step for FastICA. Iterations use Float32, so Infomax may stall below about 1e-7.
   */
  tolerance?: number;
  /** Longer data is decimated to about this many samples. The default is 1,000,000. */
  maxSamples?: number;
  seed?: number;
  onProgress?: (progress: IcaProgress) => void;
}

/** The outcome of an ICA fit. */
export interface IcaReport {
  method: IcaMethod;
  stopReason: IcaStopReason;
  converged: boolean;
  iterations: number;
  residual: number;
  samples: number;
}

export interface Decomposition {
  means: Float64Array;
  /** [components, channels] */
  unmixing: Matrix;
  /** [channels, components] */
  mixing: Matrix;
  explainedVariance: number[];
  report: IcaReport;
}

const MAX_CHANNEL_COUNT = 512;

/** Validates {@link IcaOptions} and fills in the defaults. */
export function readIcaOptions(functionName: string, options: unknown) {
  return readOptions(functionName, options, {
    method: rule.oneOf(['infomax', 'fastica']).default('infomax'),
    components: rule.integer({ min: 1 }).optional(),
    exclude: rule.array(rule.string()).default([]),
    maxIterations: rule.integer({ min: 1 }).default(500),
    tolerance: rule.number({ min: 0 }).default(1e-5),
    maxSamples: rule.integer({ min: 1 }).default(1_000_000),
    seed: createSeedRule(),
    onProgress: rule.callback<(progress: IcaProgress) => void>().optional(),
  });
}

/** Returns every `step`th sample of each row, or the rows themselves for a step of 1. */
function decimateSegments(segments: Float64Array[][], step: number): Float64Array[][] {
  if (step === 1) return segments;
  return segments.map((rows) =>
    rows.map((row) => new Float64Array(Math.ceil(row.length / step)).map((_, index) => row[index * step])),
  );
}

/**
 * Finds sources of unit variance, ordered by the variance that they explain.
 *
 * @param segments Per segment, one row per channel.
 * @param settings The result of {@link readIcaOptions}.
 * @throws `LIMIT_EXCEEDED` above 512 channels; `INSUFFICIENT_DATA` for flat data or too few samples.
 */
export function fitDecomposition(
  functionName: string,
  segments: Float64Array[][],
  settings: ReturnType<typeof readIcaOptions>,
): Decomposition {
  const { method, components: maxComponentCount, maxSamples, seed } = settings;
  const channelCount = segments[0].length;
  if (channelCount > MAX_CHANNEL_COUNT) {
    const message = `ICA accepts at most ${MAX_CHANNEL_COUNT} channels, got ${channelCount}; data must be [channels, samples]`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const step = Math.ceil(sum(segments.map(([row]) => row.length)) / maxSamples);
  const centered = new CenteredSamples(decimateSegments(segments, step));
  const { sampleCount, means } = centered;
  if (sampleCount <= channelCount) {
    const message = `ICA needs far more samples than channels, got ${sampleCount} samples of ${channelCount} channels`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  using workspace = acquireWorkspace();
  const covariance = centered.computeCovariance(workspace);
  const subspace = findDataSubspace(functionName, covariance, maxComponentCount);
  const whitening = computeWhitening(subspace);
  const random = new Random(seed);
  const initialUnmixing = orthogonalizeMatrix(
    Matrix.random(whitening.rows, whitening.rows, { random: () => random.normal() }),
  );
  const runSolver = method === 'infomax' ? runExtendedInfomax : runFastIca;
  const samples = new WhitenedSamples(workspace, centered, whitening);
  const { unmixing: rotation, ...outcome } = runSolver({ ...settings, samples }, initialUnmixing);

  const unitRotation = rotation.divColumnVector(rotation.to2DArray().map((row) => Math.hypot(...row)));
  const maps = multiplyMatrices(
    inverse(unitRotation).transpose(),
    whitening.clone().mulColumnVector(subspace.values),
  ).to2DArray();
  const variances = maps.map((map) => dot(map, map) / covariance.trace());
  const order = argsortDescending(variances);
  const orientAndSort = (rows: Matrix) => rows.mulColumnVector(maps.map(getDominantSign)).subMatrixRow(order);
  return {
    means,
    unmixing: orientAndSort(multiplyMatrices(unitRotation, whitening)),
    mixing: orientAndSort(new Matrix(maps)).transpose(),
    explainedVariance: order.map((component) => variances[component]),
    report: { method, ...outcome, converged: outcome.stopReason === 'converged', samples: sampleCount },
  };
}
