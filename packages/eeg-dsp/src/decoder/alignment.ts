// Maps each subject's measurements to a common distribution, without labels: Riemannian recentering of covariances
// (Zanini et al. 2018), and Euclidean alignment of amplitudes (He and Wu 2020).
import { rowsOf, toNdArray } from '@mi/core';
import type { Matrix } from 'ml-matrix';
import { mixRows } from '../engine/mix';
import type { BandCovariances } from '../epochs/trials';
import { computeMeanRow } from '../features/discriminants';
import { computeRiemannianMean, computeTangentVectors } from '../features/riemann';
import type { Band } from '../filters/band';
import { computeMatrixPower } from '../linear-algebra/eigen';
import {
  addScaled,
  applyCongruenceTransform,
  computeRowProducts,
  computeTrace,
  multiplyMatrices,
  shrinkInPlace,
  toMatrix,
  toRowMajor,
  transformCovariancesInto,
} from '../linear-algebra/matrices';
import { sampleEvenly } from '../sources/reader';
import type { Measurement } from './measurements';
import type { AlignmentStatistics, DecoderPipeline } from './state';

const MEAN_CRITERIA = { maxIterations: 20, tolerance: 0.01 };
// The mean of this many covariances is within about 5% of one trial's deviation from the mean of all.
const MAX_MEAN_TRIAL_COUNT = 512;
const AMPLITUDE_SHRINKAGE = 0.1;
/** The time constant of the online updates' exponential forgetting, in trial lengths. */
const MAX_ONLINE_TRIAL_COUNT = 100;

const toSquareMatrix = (values: Float64Array) => toMatrix(values, Math.sqrt(values.length));

/** Returns the deviation of a window's amplitudes from `mean`, as one row per channel. */
function centerAmplitudes({ amplitudes, covariance }: Measurement, mean: Float64Array) {
  const channelCount = Math.sqrt(covariance.length);
  const data = amplitudes.slice();
  addScaled(data, mean, -1);
  return { data, rows: rowsOf({ data, shape: [channelCount, data.length / channelCount] }) };
}

/** Returns the Riemannian mean of at least one row-major covariance. */
export function averageCovariances(covariances: readonly Float64Array[]): Float64Array {
  if (covariances.length === 1) return covariances[0].slice();
  return toRowMajor(
    computeRiemannianMean(sampleEvenly(covariances, MAX_MEAN_TRIAL_COUNT), MEAN_CRITERIA).mean,
  );
}

/** Estimates one subject's statistics from at least one window that is not flat. */
export function fitAlignment(measurements: readonly Measurement[]): AlignmentStatistics {
  const amplitudeMean = computeMeanRow(measurements.map(({ amplitudes }) => amplitudes));
  const amplitudeCovariance = new Float64Array(measurements[0].covariance.length);
  for (const measurement of measurements) {
    const { rows } = centerAmplitudes(measurement, amplitudeMean);
    addScaled(amplitudeCovariance, computeRowProducts(rows), 1 / (measurements.length * rows[0].length));
  }
  const covariance = averageCovariances(measurements.map((measurement) => measurement.covariance));
  return { trialCount: measurements.length, covariance, amplitudeMean, amplitudeCovariance };
}

/**
 * Returns the statistics after one more window: the covariance moves along the geodesic toward the window's.
 *
 * @param previous Undefined before the first window.
 * @param weight The window's new samples as a fraction of a trial's length, at most 1.
 */
export function updateAlignment(
  previous: AlignmentStatistics | undefined,
  measurement: Measurement,
  weight: number,
): AlignmentStatistics {
  if (!previous) return { ...fitAlignment([measurement]), trialCount: weight };
  const trialCount = Math.min(previous.trialCount + weight, MAX_ONLINE_TRIAL_COUNT);
  const rate = weight / trialCount;
  const mean = toSquareMatrix(previous.covariance);
  const whitened = applyCongruenceTransform(
    computeMatrixPower(mean, -0.5),
    toSquareMatrix(measurement.covariance),
  );
  const covariance = toRowMajor(
    applyCongruenceTransform(computeMatrixPower(mean, 0.5), computeMatrixPower(whitened, rate)),
  );

  const { data: deviation, rows } = centerAmplitudes(measurement, previous.amplitudeMean);
  const amplitudeMean = previous.amplitudeMean.slice();
  addScaled(amplitudeMean, deviation, rate);
  const amplitudeCovariance = previous.amplitudeCovariance.map((value) => (1 - rate) * value);
  addScaled(amplitudeCovariance, computeRowProducts(rows), ((1 - rate) * rate) / rows[0].length);
  return { trialCount, covariance, amplitudeMean, amplitudeCovariance };
}

/** Converts one subject's measurements to aligned features. */
export class Aligner {
  readonly #covarianceWhitening: Matrix;
  #amplitudeWhitening?: Float64Array;
  #transport?: { targetCovariance: Float64Array; matrix: Matrix };

  constructor(readonly statistics: AlignmentStatistics) {
    this.#covarianceWhitening = computeMatrixPower(toSquareMatrix(statistics.covariance), -0.5);
  }

  /** Returns each window's tangent vector at the subject's mean. */
  computeTangentFeatures(measurements: readonly Measurement[]): Float64Array[] {
    return computeTangentVectors(
      this.#covarianceWhitening,
      measurements.map(({ covariance }) => covariance),
    );
  }

  /** Returns each window's centered and spatially whitened amplitudes. */
  computeAmplitudeFeatures(measurements: readonly Measurement[]): Float64Array[] {
    const { amplitudeMean, amplitudeCovariance } = this.statistics;
    this.#amplitudeWhitening ??=
      computeTrace(amplitudeCovariance) > 0
        ? toRowMajor(
            computeMatrixPower(
              toSquareMatrix(shrinkInPlace(amplitudeCovariance.slice(), AMPLITUDE_SHRINKAGE)),
              -0.5,
            ),
          )
        : new Float64Array(amplitudeCovariance.length);
    const deviations = measurements.map((measurement) => centerAmplitudes(measurement, amplitudeMean));
    const offsets = new Float64Array(this.#covarianceWhitening.rows);
    mixRows(
      deviations.map(({ rows }) => ({ inputs: rows, outputs: rows })),
      { matrix: this.#amplitudeWhitening, offsets },
    );
    return deviations.map(({ data }) => data);
  }

  /** Writes the band covariances, transported from the subject's mean to `targetCovariance`, into `output`. */
  transportCovariances(
    measurements: readonly Measurement[],
    targetCovariance: Float64Array,
    output: Float64Array,
  ): void {
    if (this.#transport?.targetCovariance !== targetCovariance) {
      const matrix = multiplyMatrices(
        computeMatrixPower(toSquareMatrix(targetCovariance), 0.5),
        this.#covarianceWhitening,
      );
      this.#transport = { targetCovariance, matrix };
    }
    const pairs = measurements
      .flatMap(({ bandCovariances }) => bandCovariances)
      .map((input, index) => ({
        input,
        output: output.subarray(index * input.length, (index + 1) * input.length),
      }));
    if (targetCovariance.every((value, index) => value === this.statistics.covariance[index])) {
      for (const pair of pairs) pair.output.set(pair.input);
    } else {
      transformCovariancesInto(this.#transport.matrix, pairs);
    }
  }
}

/** Allocates unlabeled covariances of zeros, in the layout of a pipeline. */
export function allocateCovariances(
  { sampleRate, channels, start, end }: DecoderPipeline,
  bands: readonly Band[],
  trialCount: number,
): BandCovariances {
  const shape = [trialCount, bands.length, channels.length, channels.length];
  const data = toNdArray(new Float64Array(trialCount * bands.length * channels.length ** 2), shape);
  return {
    sampleRate,
    channels,
    bands: [...bands],
    samples: Math.round((end - start) * sampleRate),
    labels: [],
    data,
  };
}
