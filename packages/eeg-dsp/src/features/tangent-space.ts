import {
  type Envelope,
  MiError,
  type NdArray,
  range,
  readOptions,
  readSaved,
  rule,
  toDense,
  toNdArray,
} from '@mi/core';
import { Matrix } from 'ml-matrix';
import { isCovariances, type Trials } from '../epochs/trials';
import type { Band } from '../filters/band';
import { computeMatrixPower, findDataSubspace } from '../linear-algebra/eigen';
import { shrinkInPlace, transformCovariances } from '../linear-algebra/matrices';
import type { SampleStream } from '../stream';
import { createShrinkageRule, type Shrinkage } from './classes';
import {
  computeMeanCovariance,
  countIndependentSamples,
  createBandsRule,
  createLayoutRules,
  LAYOUT_MIGRATIONS,
  toCovariances,
} from './covariances';
import { computeRiemannianMean, computeTangentVectors, estimateOracleShrinkage } from './riemann';
import { createWindowStream, type WindowFeatures, type WindowStreamOptions } from './window-stream';

export interface TangentSpaceOptions {
  /** The frequency bands. The default is one band from 8 to 30 Hz, or those of the input covariances. */
  bands?: readonly Band[];
  /** The shrinkage of each trial's covariance. The default is `'auto'`. */
  shrinkage?: Shrinkage;
  /** The iteration limit of the Riemannian mean. The default is 50. */
  maxIterations?: number;
  /** The Riemannian length of a step below which the mean has converged. The default is 0.01. */
  tolerance?: number;
}

/** The convergence of the Riemannian mean, in the band that took the most iterations. */
export interface TangentSpaceReport {
  stopReason: 'converged' | 'maxIterations';
  converged: boolean;
  iterations: number;
  rank: number;
}

export interface SavedTangentSpace extends Envelope {
  sampleRate: number;
  channels: string[];
  bands: Band[];
  samples: number;
  /** Whether the fitted trials were aligned, or null if version 1 did not record it. */
  aligned: boolean | null;
  shrinkage: Shrinkage;
  /** [rank, channels] */
  axes: number[][];
  /** [bands, rank, rank] */
  means: number[][][];
  report: TangentSpaceReport;
}

type TangentSpaceState = Omit<SavedTangentSpace, keyof Envelope>;

const SAVED = { format: '@mi/eeg-dsp/tangent-space', version: 2 };
const DEFAULT_BANDS: Band[] = [[8, 30]];

/** Projects one band of [trialCount, bandCount, channelCount, channelCount] onto the data's subspace, and shrinks it. */
function regularizeCovariances(
  state: Omit<TangentSpaceState, 'means' | 'report'>,
  covariances: Float64Array,
  bandIndex: number,
): Float64Array[] {
  const { axes, bands, channels, shrinkage } = state;
  const matrixLength = channels.length ** 2;
  const matrices = range(covariances.length / matrixLength / bands.length).map((trial) =>
    covariances.subarray((trial * bands.length + bandIndex) * matrixLength).subarray(0, matrixLength),
  );
  const sampleCount = countIndependentSamples(state, bandIndex);
  return transformCovariances(new Matrix(axes), matrices).map((matrix) =>
    shrinkInPlace(matrix, shrinkage === 'auto' ? estimateOracleShrinkage(matrix, sampleCount) : shrinkage),
  );
}

/**
 * Riemannian features (Barachant et al. 2012): each trial's covariance, mapped to the tangent space at the
 * training trials' mean. There are rank (rank + 1) / 2 features per band. Fitting reads no labels.
 */
export class TangentSpace {
  readonly #state: TangentSpaceState;

  private constructor(state: TangentSpaceState) {
    this.#state = state;
  }

  /**
   * Fits the Riemannian mean of each band.
   *
   * @param trials Epochs or band covariances.
   * @param options The bands, shrinkage and stopping criteria.
   * @throws `INSUFFICIENT_DATA` for flat data or trials shorter than a cycle of the lowest band; `NON_FINITE`.
   */
  static fit(trials: Trials, options?: TangentSpaceOptions): TangentSpace {
    const functionName = 'TangentSpace.fit';
    const { shrinkage, ...settings } = readOptions(functionName, options, {
      bands: createBandsRule().optional(),
      shrinkage: createShrinkageRule().default('auto'),
      maxIterations: rule.integer({ min: 1 }).default(50),
      tolerance: rule.number({ min: 0 }).default(0.01),
    });
    const covariances = toCovariances(functionName, trials, {
      bands: settings.bands ?? (isCovariances(trials) ? undefined : DEFAULT_BANDS),
    });
    const { sampleRate, channels, bands, samples: sampleCount } = covariances;
    const axes = findDataSubspace(
      functionName,
      computeMeanCovariance(covariances, range(bands.length)),
    ).vectors.to2DArray();
    const layout = {
      sampleRate,
      channels,
      bands,
      samples: sampleCount,
      shrinkage,
      axes,
      aligned: covariances.aligned === true,
    };
    const fits = bands.map((_, band) => {
      // A flat trial is excluded, since its Riemannian distance to every other trial is infinite.
      const matrices = regularizeCovariances(layout, covariances.data.data, band).filter(
        (matrix) => matrix[0] > 0,
      );
      return computeRiemannianMean(matrices, settings);
    });
    const converged = fits.every(({ residual }) => residual < settings.tolerance);
    return new TangentSpace({
      ...layout,
      means: fits.map(({ mean }) => mean.to2DArray()),
      report: {
        stopReason: converged ? 'converged' : 'maxIterations',
        converged,
        iterations: Math.max(...fits.map(({ iterations }) => iterations)),
        rank: axes.length,
      },
    });
  }

  /**
   * Restores a model from {@link TangentSpace.toJSON}.
   *
   * @throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`.
   */
  static fromJSON(json: unknown): TangentSpace {
    const functionName = 'TangentSpace.fromJSON';
    const matrix = rule.array(rule.array(rule.number()));
    const rules = {
      ...createLayoutRules(),
      shrinkage: createShrinkageRule(),
      axes: matrix,
      means: rule.array(matrix),
      report: rule.object({
        stopReason: rule.oneOf(['converged', 'maxIterations']),
        converged: rule.boolean(),
        iterations: rule.integer(),
        rank: rule.integer({ min: 1 }),
      }),
    };
    return readSaved(
      functionName,
      json,
      SAVED,
      rules,
      (state) => {
        const { rank } = state.report;
        const shapes = { axes: [rank, state.channels.length], means: [state.bands.length, rank, rank] };
        for (const name of ['axes', 'means'] as const) {
          const { shape } = toDense(functionName, name, state[name], { rank: shapes[name].length });
          if (shape.join() !== shapes[name].join())
            throw new MiError(
              'SHAPE_MISMATCH',
              functionName,
              `${name} must have shape [${shapes[name].join(', ')}], got [${shape.join(', ')}]`,
            );
        }
        return new TangentSpace(state);
      },
      LAYOUT_MIGRATIONS,
    );
  }

  /** The EEG channels that were fitted. Later data is matched to them by name. */
  get channels(): readonly string[] {
    return [...this.#state.channels];
  }

  get report(): TangentSpaceReport {
    return { ...this.#state.report };
  }

  /**
   * Computes the tangent vectors.
   *
   * @param trials Epochs or band covariances; their labels may be empty.
   * @returns [trialCount, featureCount].
   * @throws `INVALID_INPUT` for another sample rate, a missing channel, or alignment other than that of the fitted trials.
   */
  transform(trials: Trials): NdArray {
    return this.#computeFeatures(toCovariances('TangentSpace.transform', trials, this.#state).data.data);
  }

  /** Creates a stream that returns the features of {@link TangentSpace.transform} for each window that a chunk completes. */
  stream(options?: WindowStreamOptions): SampleStream<WindowFeatures[]> {
    return createWindowStream(
      'TangentSpace.stream',
      this.#state,
      options,
      (covariances) => this.#computeFeatures(covariances).data,
    );
  }

  /** Returns plain JSON that {@link TangentSpace.fromJSON} loads. */
  toJSON(): SavedTangentSpace {
    return { ...SAVED, ...structuredClone(this.#state) };
  }

  #computeFeatures(covariances: Float64Array): NdArray {
    const { means, channels, axes } = this.#state;
    const trialCount = covariances.length / means.length / channels.length ** 2;
    const featuresPerBand = (axes.length * (axes.length + 1)) / 2;
    const features = new Float64Array(trialCount * means.length * featuresPerBand);
    for (const [band, mean] of means.entries()) {
      const whitening = computeMatrixPower(new Matrix(mean), -0.5);
      const vectors = computeTangentVectors(whitening, regularizeCovariances(this.#state, covariances, band));
      for (const [trial, vector] of vectors.entries())
        features.set(vector, (trial * means.length + band) * featuresPerBand);
    }
    return toNdArray(features, [trialCount, means.length * featuresPerBand]);
  }
}
