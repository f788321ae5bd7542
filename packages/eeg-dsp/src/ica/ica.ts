import {
  cloneFrozen,
  dot,
  type Envelope,
  MiError,
  type NdArray,
  range,
  readOptions,
  readSaved,
  rowsOf,
  rule,
  toNdArray,
} from '@mi/core';
import { Matrix } from 'ml-matrix';
import { checkCount, requireEegIndices } from '../channels/info';
import { findChannels, selectChannelInfo } from '../channels/names';
import { type LinearMap, mixRows } from '../engine/mix';
import { multiplyMatrices, readMatrix, toRowMajor } from '../linear-algebra/matrices';
import { type Processed, type Signals, SignalView } from '../signals';
import { readChunk, type SampleStream } from '../stream';
import {
  type ArtifactThresholds,
  type ComponentClassification,
  classifyComponents,
  DEFAULT_THRESHOLDS,
} from './artifacts';
import {
  type Decomposition,
  fitDecomposition,
  type IcaOptions,
  type IcaReport,
  readIcaOptions,
} from './decompose';

export interface SavedIca extends Envelope {
  channels: string[];
  means: number[];
  unmixing: number[][];
  mixing: number[][];
  explainedVariance: number[];
  report: IcaReport;
}

export interface IcaStreamOptions {
  /** The components to remove. */
  remove: readonly number[];
  /** The names of a chunk's rows. By default they are {@link Ica.channels}. Other channels pass unchanged. */
  channels?: readonly string[];
}

const SAVED = { format: '@mi/eeg-dsp/ica', version: 1 };

const matrixToNdArray = (matrix: Matrix) => toNdArray(toRowMajor(matrix), [matrix.rows, matrix.columns]);

/** Independent component analysis of the EEG channels. Filter out drift below about 1 Hz before fitting. */
export class Ica {
  /** The channels that were fitted. Later data is matched to them by name. */
  readonly channels: readonly string[];
  readonly #decomposition: Decomposition;

  private constructor(channels: string[], decomposition: Decomposition) {
    this.channels = cloneFrozen(channels);
    this.#decomposition = decomposition;
  }

  /**
   * Fits sources of unit variance, ordered by explained variance. Samples in `BAD_` annotations are skipped.
   * Provide at least 20 × channelCount² samples.
   *
   * @param signals A high-passed recording or epochs with at most 512 EEG channels.
   * @param options The method, component count and stopping criteria.
   * @throws `INSUFFICIENT_DATA` for flat data or too few samples; `LIMIT_EXCEEDED`; `NON_FINITE`.
   */
  static fit(signals: Signals, options?: IcaOptions): Ica {
    const functionName = 'Ica.fit';
    const settings = readIcaOptions(functionName, options);
    const view = SignalView.read(functionName, signals);
    const excludedIndices = findChannels(functionName, view.fields.channels, settings.exclude);
    const eegIndices = requireEegIndices(functionName, view.fields).filter(
      (channel) => !excludedIndices.includes(channel),
    );
    if (eegIndices.length === 0) {
      const message = `exclude must leave at least one EEG channel, got ${settings.exclude.join(', ')}`;
      throw new MiError('INSUFFICIENT_DATA', functionName, message);
    }
    return new Ica(
      selectChannelInfo(view.fields, eegIndices).channels,
      fitDecomposition(functionName, view.getGoodRows(eegIndices), settings),
    );
  }

  /**
   * Restores a model from {@link Ica.toJSON}.
   *
   * @throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`.
   */
  static fromJSON(json: unknown): Ica {
    const functionName = 'Ica.fromJSON';
    const rules = {
      channels: rule.array(rule.string()),
      means: rule.array(rule.number()),
      unmixing: rule.required(),
      mixing: rule.required(),
      explainedVariance: rule.array(rule.number({ min: 0 })),
      report: rule.object({
        method: rule.oneOf(['infomax', 'fastica']),
        stopReason: rule.oneOf(['converged', 'maxIterations', 'stalled']),
        converged: rule.boolean(),
        iterations: rule.integer({ min: 0 }),
        residual: rule.number(),
        samples: rule.integer({ min: 1 }),
      }),
    };
    return readSaved(
      functionName,
      json,
      SAVED,
      rules,
      ({ channels, means, explainedVariance, report, ...matrices }) => {
        checkCount(functionName, 'means', means.length, channels.length, 'channel');
        const componentCount = explainedVariance.length;
        const [unmixing, mixing] = [
          readMatrix(functionName, 'unmixing', matrices.unmixing, componentCount, channels.length),
          readMatrix(functionName, 'mixing', matrices.mixing, channels.length, componentCount),
        ];
        return new Ica(channels, {
          means: new Float64Array(means),
          unmixing,
          mixing,
          explainedVariance,
          report,
        });
      },
    );
  }

  /** The number of components: the data's rank, unless fewer were requested. */
  get components(): number {
    return this.#decomposition.unmixing.rows;
  }

  /** [components, channels], from mean-centered channels to sources of unit variance. */
  get unmixing(): NdArray {
    return matrixToNdArray(this.#decomposition.unmixing);
  }

  /** [channels, components]. A column is a component's scalp map, in microvolts. */
  get mixing(): NdArray {
    return matrixToNdArray(this.#decomposition.mixing);
  }

  /** Each component's fraction of the data's variance, in descending order. */
  get explainedVariance(): number[] {
    return [...this.#decomposition.explainedVariance];
  }

  get report(): IcaReport {
    return { ...this.#decomposition.report };
  }

  /** Returns one component's scalp map, with a value for each of {@link Ica.channels}. */
  map(component: number): number[] {
    return this.#decomposition.mixing.getColumn(
      this.#createComponentRule().check('Ica.map', 'component', component),
    );
  }

  /** Returns the component signals: [componentCount, sampleCount] for a recording, with a leading trial axis for epochs. */
  sources(signals: Signals): NdArray {
    const { data, shape } = this.#computeSources(SignalView.read('Ica.sources', signals)).dense;
    return toNdArray(data, shape);
  }

  /**
   * Scores every component as a blink, muscle or mains artifact, by rules. Heartbeat is not recognized.
   *
   * A blink has low-frequency power, and either a frontal map with high kurtosis, a correlation with EOG or, without
   * positions, one-sided peaks. Muscle has high-frequency power and a focal map, and needs 10 channels. Mains has its
   * power at the line frequency.
   *
   * @param signals A recording or epochs with the fitted channels, and any EOG channels.
   * @param thresholds Overrides of the default criteria.
   * @returns One result per component, with scores and a reason.
   * @throws `INVALID_INPUT` for a missing channel; `NON_FINITE`.
   */
  classify(signals: Signals, thresholds?: Partial<ArtifactThresholds>): ComponentClassification[] {
    const functionName = 'Ica.classify';
    const rules = Object.entries(DEFAULT_THRESHOLDS).map(([name, value]) => [
      name,
      rule
        .number(/(Fraction|Correlation)$/.test(name) ? { above: 0, below: 1 } : { above: 0 })
        .default(value),
    ]);
    const settings = readOptions(
      functionName,
      thresholds,
      Object.fromEntries(rules),
    ) as unknown as ArtifactThresholds;
    const view = SignalView.read(functionName, signals);
    const maps = this.#decomposition.mixing.transpose().to2DArray();
    return classifyComponents(view, this.#findChannels(view), this.#computeSources(view), maps, settings);
  }

  /** Returns the components that {@link Ica.classify} labels as artifacts. */
  findArtifacts(signals: Signals, thresholds?: Partial<ArtifactThresholds>): ComponentClassification[] {
    return this.classify(signals, thresholds).filter(({ artifact }) => artifact !== null);
  }

  /**
   * Subtracts components from the fitted channels. Other channels and the channel means are unchanged.
   *
   * @param signals A recording or epochs.
   * @param components The component indices.
   * @returns A copy without those components.
   * @throws `INVALID_INPUT` for an index out of range or a missing channel.
   */
  remove<Input extends Signals>(signals: Input, components: readonly number[]): Processed<Input> {
    const functionName = 'Ica.remove';
    const removal = this.#createRemovalMap(
      rule.array(this.#createComponentRule()).check(functionName, 'components', components),
    );
    const view = SignalView.read(functionName, signals);
    const channelIndices = this.#findChannels(view);
    const result = view.copyExcept(channelIndices);
    const outputs = result.getRows(channelIndices);
    mixRows(
      view.getRows(channelIndices).map((inputs, trial) => ({ inputs, outputs: outputs[trial] })),
      removal,
    );
    return result.toSignals();
  }

  /**
   * Creates a stream that applies {@link Ica.remove} without delay. Its input must have the fitted data's
   * reference.
   */
  stream(options: IcaStreamOptions): SampleStream {
    const { remove, channels } = readOptions('Ica.stream', options, {
      remove: rule.array(this.#createComponentRule()),
      channels: rule.array(rule.string()).default([...this.channels]),
    });
    const removal = this.#createRemovalMap(remove);
    const channelIndices = findChannels('Ica.stream', channels, this.channels);
    return {
      push(chunk) {
        const { rows, sampleCount } = readChunk('Ica.stream().push', chunk, channels.length);
        const result = {
          data: new Float64Array(rows.length * sampleCount),
          shape: [rows.length, sampleCount],
        };
        const outputs = rowsOf(result);
        for (const [index, row] of rows.entries()) outputs[index].set(row);
        mixRows(
          [
            {
              inputs: channelIndices.map((channelIndex) => rows[channelIndex]),
              outputs: channelIndices.map((channelIndex) => outputs[channelIndex]),
            },
          ],
          removal,
        );
        return toNdArray(result.data, result.shape);
      },
      reset() {},
    };
  }

  /** Returns plain JSON that {@link Ica.fromJSON} loads. */
  toJSON(): SavedIca {
    const { means, unmixing, mixing } = this.#decomposition;
    return {
      ...SAVED,
      channels: [...this.channels],
      means: [...means],
      unmixing: unmixing.to2DArray(),
      mixing: mixing.to2DArray(),
      explainedVariance: this.explainedVariance,
      report: this.report,
    };
  }

  #createComponentRule() {
    return rule.integer({ min: 0, below: this.components });
  }

  #findChannels({ functionName, fields }: SignalView): number[] {
    return findChannels(functionName, fields.channels, this.channels);
  }

  /** Returns -`matrix` times the channel means. */
  #computeCenteringOffsets(matrix: Matrix): number[] {
    return matrix.to2DArray().map((row) => -dot(row, this.#decomposition.means));
  }

  #computeSources(view: SignalView): SignalView {
    const { unmixing } = this.#decomposition;
    const componentIndices = range(this.components);
    const sources = view.createEmpty({
      channels: componentIndices.map(String),
      types: undefined,
      units: undefined,
      positions: undefined,
    });
    const outputs = sources.getRows(componentIndices);
    mixRows(
      view.getRows(this.#findChannels(view)).map((inputs, trial) => ({ inputs, outputs: outputs[trial] })),
      { matrix: unmixing.to1DArray(), offsets: this.#computeCenteringOffsets(unmixing) },
    );
    return sources;
  }

  #createRemovalMap(components: number[]): LinearMap {
    const { mixing, unmixing } = this.#decomposition;
    const mask = range(this.components).map((component) => (components.includes(component) ? -1 : 0));
    const correction = multiplyMatrices(mixing.clone().mulRowVector(mask), unmixing);
    return {
      offsets: this.#computeCenteringOffsets(correction),
      matrix: correction.add(Matrix.eye(correction.rows)).to1DArray(),
    };
  }
}
