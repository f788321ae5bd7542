import {
  type Envelope,
  MiError,
  type NdArray,
  readSaved,
  rule,
  toDense,
  toNdArray,
  toNested,
} from '@mi/core';
import { checkCount } from '../channels/info';
import type { Trials } from '../epochs/trials';
import type { Band } from '../filters/band';
import type { SampleStream } from '../stream';
import { createLayoutRules, LAYOUT_MIGRATIONS, toCovariances } from './covariances';
import { computeLogVariances, countProblems } from './csp';
import { type FbcspOptions, type FbcspReport, type FbcspState, fitFbcspState } from './fbcsp-fit';
import { createWindowStream, type WindowFeatures, type WindowStreamOptions } from './window-stream';

/** The band, class and spatial filter of one feature. */
export interface FbcspFeature {
  band: Band;
  /** The class of the one-versus-rest problem. */
  label: string;
  /** The index among the problem's filters. The first half have more variance in that class, the second half less. */
  filter: number;
  /** A weight for each channel. */
  weights: Float64Array;
  /** The scalp map of the source that the filter extracts. */
  pattern: Float64Array;
}

export interface SavedFbcsp extends Envelope {
  sampleRate: number;
  channels: string[];
  bands: Band[];
  samples: number;
  /** Whether the fitted trials were aligned, or null if version 1 did not record it. */
  aligned: boolean | null;
  classes: string[];
  normalize: boolean;
  /** [bands, problems, filters, channels], as is `patterns`. */
  filters: number[][][][];
  patterns: number[][][][];
  selected: number[];
  report: FbcspReport;
}

const SAVED = { format: '@mi/eeg-dsp/fbcsp', version: 2 };

/**
 * Filter-bank common spatial patterns. Features are ordered by band, then by class against the rest, then by filter:
 * 12 x 4 x 6 = 288 for four classes, and 12 x 1 x 6 for two. Every call takes epochs or their band covariances.
 */
export class Fbcsp {
  readonly #state: FbcspState;

  private constructor(state: FbcspState) {
    this.#state = state;
  }

  /**
   * Fits the spatial filters.
   *
   * @param trials Labeled epochs or band covariances, with 2 to 200 classes of at least 2 trials each.
   * @param options The bands, filter count, shrinkage and feature selection.
   * @throws `INSUFFICIENT_DATA` for too few trials or too low a rank; `NON_FINITE`.
   */
  static fit(trials: Trials, options?: FbcspOptions): Fbcsp {
    return new Fbcsp(fitFbcspState('Fbcsp.fit', trials, options).state);
  }

  /** {@link Fbcsp.fit} and {@link Fbcsp.transform} in one pass over the samples. */
  static fitTransform(trials: Trials, options?: FbcspOptions): { model: Fbcsp; features: NdArray } {
    const { state, covariances } = fitFbcspState('Fbcsp.fitTransform', trials, options);
    const model = new Fbcsp(state);
    return { model, features: model.#computeFeatures(covariances.data.data) };
  }

  /**
   * Restores a model from {@link Fbcsp.toJSON}.
   *
   * @throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`.
   */
  static fromJSON(json: unknown): Fbcsp {
    const functionName = 'Fbcsp.fromJSON';
    const rules = {
      ...createLayoutRules(),
      classes: rule.array(rule.string()),
      normalize: rule.boolean(),
      filters: rule.required(),
      patterns: rule.required(),
      selected: rule.array(rule.integer({ min: 0 })),
      report: rule.object({
        trials: rule.integer(),
        rank: rule.integer(),
        shrinkage: rule.array(rule.number()),
      }),
    };
    return readSaved(
      functionName,
      json,
      SAVED,
      rules,
      (fields) => {
        const filters = toDense(functionName, 'filters', fields.filters, { rank: 4 });
        const patterns = toDense(functionName, 'patterns', fields.patterns, { rank: 4 });
        const { bands, classes, channels, selected } = fields;
        const shape = [bands.length, countProblems(classes.length), filters.shape[2], channels.length].join(
          ', ',
        );
        for (const [name, array] of Object.entries({ filters, patterns })) {
          const actualShape = array.shape.join(', ');
          if (actualShape !== shape)
            throw new MiError(
              'SHAPE_MISMATCH',
              functionName,
              `${name} must have shape [${shape}], got [${actualShape}]`,
            );
        }
        const totalFeatureCount = filters.data.length / channels.length;
        if (selected.length === 0)
          throw new MiError('INVALID_INPUT', functionName, 'selected must not be empty');
        rule.array(rule.integer({ below: totalFeatureCount })).check(functionName, 'selected', selected);
        checkCount(functionName, 'report.shrinkage', fields.report.shrinkage.length, bands.length, 'band');
        return new Fbcsp({ ...fields, filters, patterns });
      },
      LAYOUT_MIGRATIONS,
    );
  }

  /** The EEG channels that were fitted. Later data is matched to them by name. */
  get channels(): readonly string[] {
    return [...this.#state.channels];
  }

  get sampleRate(): number {
    return this.#state.sampleRate;
  }

  get bands(): readonly Band[] {
    return structuredClone(this.#state.bands);
  }

  get classes(): readonly string[] {
    return [...this.#state.classes];
  }

  get featureCount(): number {
    return this.#state.selected.length;
  }

  get report(): FbcspReport {
    return structuredClone(this.#state.report);
  }

  /** Returns the band, class, spatial filter and scalp pattern of one feature column. */
  feature(column: number): FbcspFeature {
    const { selected, filters, patterns, bands, classes } = this.#state;
    const index =
      selected[rule.integer({ min: 0, below: selected.length }).check('Fbcsp.feature', 'column', column)];
    const [, problemCount, filtersPerProblem, channelCount] = filters.shape;
    const problem = Math.floor(index / filtersPerProblem);
    return {
      band: [...bands[Math.floor(problem / problemCount)]],
      label: classes[problem % problemCount],
      filter: index % filtersPerProblem,
      weights: filters.data.slice(index * channelCount, (index + 1) * channelCount),
      pattern: patterns.data.slice(index * channelCount, (index + 1) * channelCount),
    };
  }

  /**
   * Computes the log-variance features.
   *
   * @param trials Epochs or band covariances; their labels may be empty.
   * @returns [trialCount, featureCount].
   * @throws `INVALID_INPUT` for another sample rate, a missing channel, or alignment other than that of the fitted
   * trials.
   */
  transform(trials: Trials): NdArray {
    return this.#computeFeatures(toCovariances('Fbcsp.transform', trials, this.#state).data.data);
  }

  /**
   * Creates a stream that returns the features of {@link Fbcsp.transform} for each window that a chunk completes.
   */
  stream(options?: WindowStreamOptions): SampleStream<WindowFeatures[]> {
    return createWindowStream(
      'Fbcsp.stream',
      this.#state,
      options,
      (covariances) => this.#computeFeatures(covariances).data,
    );
  }

  /** Returns plain JSON that {@link Fbcsp.fromJSON} loads. */
  toJSON(): SavedFbcsp {
    const { filters, patterns, ...fields } = this.#state;
    return { ...SAVED, ...structuredClone(fields), filters: toNested(filters), patterns: toNested(patterns) };
  }

  #computeFeatures(covariances: Float64Array): NdArray {
    const { filters, normalize, selected, channels } = this.#state;
    const allFeatures = computeLogVariances(covariances, filters, normalize);
    const totalFeatureCount = filters.data.length / channels.length;
    const trialCount = allFeatures.length / totalFeatureCount;
    const features = new Float64Array(trialCount * selected.length);
    for (let trial = 0, offset = 0; trial < trialCount; trial++)
      for (const feature of selected) features[offset++] = allFeatures[trial * totalFeatureCount + feature];
    return toNdArray(features, [trialCount, selected.length]);
  }
}
