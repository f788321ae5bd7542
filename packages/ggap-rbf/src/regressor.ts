import {
  type Array1d,
  type Array2d,
  MiError,
  type NdArray,
  readOptions,
  readSaved,
  rowsOf,
  rule,
  type SavedScaler,
  Scaler,
  toDense,
  toNdArray,
} from '@mi/core';
import { trainNetwork } from './batch/training';
import {
  checkLearnable,
  checkSize,
  getScaling,
  readInputs,
  type Scaling,
  scaleRow,
  toRows,
} from './data/inputs';
import { createRangeScaler, fitScaler } from './data/rows';
import { Neurons } from './layer/neurons';
import { Network } from './network';
import { createLearner } from './online/create-learner';
import type { StepOutcome } from './online/learner';
import {
  type GgapRbfOptions,
  type GrowthOptions,
  PAPER_DECAY,
  readFitOptions,
  readGrowthOptions,
  selectUpdateRule,
} from './options';
import {
  createSavedNetworkRules,
  MIGRATIONS,
  type NetworkParts,
  restoreNetwork,
  type SavedNetwork,
} from './saved';

/** The saved form of a {@link GgapRbf}: format `@mi/ggap-rbf/regressor`, version 3. */
export interface SavedGgapRbf extends SavedNetwork {
  targetScaler: SavedScaler;
  /** Whether targets were [rows] or [rows, outputs]. */
  targetRank: 1 | 2;
}

/** Options of {@link GgapRbf.create}. */
export interface CreateOptions extends GrowthOptions {
  /** The expected `[low, high]` of each input. */
  inputRanges: Array2d;
  /** The expected `[low, high]` of each output. */
  targetRanges: Array2d;
}

const ENVELOPE = { format: '@mi/ggap-rbf/regressor', version: 3 };

function readRanges(functionName: string, name: string, value: unknown): number[][] {
  const ranges = rowsOf(toDense(functionName, name, value, { rank: 2 })).map((pair) => [...pair]);
  const index = ranges.findIndex((pair) => pair.length !== 2 || pair[0] >= pair[1]);
  if (index < 0) return ranges;
  const message = `${name}[${index}] must be [low, high] with low below high, got [${ranges[index].join(', ')}]`;
  throw new MiError('INVALID_OPTION', functionName, message);
}

/** A radial basis function network for regression that grows and prunes its own neurons. */
export class GgapRbf extends Network {
  /** Maps targets to the scaled units of the neurons' weights and of the report's errors. */
  readonly targetScaler: Scaler;
  readonly #targetScaling: Scaling;
  readonly #targetRank: 1 | 2;
  readonly #target: Float64Array;
  readonly #scalarTarget = new Float64Array(1);

  private constructor(parts: NetworkParts, targetScaler: Scaler, targetRank: 1 | 2) {
    super(parts);
    this.targetScaler = targetScaler;
    this.#targetScaling = getScaling(targetScaler);
    this.#targetRank = targetRank;
    this.#target = new Float64Array(targetScaler.offset.length);
  }

  /**
   * Fits a regressor. Fewer than 10 rows that do not predict one another, such as a truth table, are fitted exactly.
   *
   * @param inputs [rowCount, featureCount], finite, in any units.
   * @param targets [rowCount] or [rowCount, outputCount], in any units.
   * @throws `SHAPE_MISMATCH`, `NON_FINITE`, `INSUFFICIENT_DATA` without rows, or `LIMIT_EXCEEDED` above 500 features and outputs.
   */
  static fit(inputs: Array2d, targets: Array1d | Array2d, options?: GgapRbfOptions): GgapRbf {
    const functionName = 'GgapRbf.fit';
    const checked = readFitOptions(functionName, options);
    const denseInputs = readInputs(functionName, inputs);
    const { data, shape } = toDense(functionName, 'targets', targets, { rank: [1, 2] });
    const [rowCount, outputCount = 1] = shape;
    if (rowCount !== denseInputs.shape[0]) {
      throw new MiError(
        'SHAPE_MISMATCH',
        functionName,
        `targets must have ${denseInputs.shape[0]} rows like inputs, got ${rowCount}`,
      );
    }
    checkSize(functionName, denseInputs.shape[1], outputCount, checked.settings.maxNeurons);
    const targetScaler = fitScaler(data, outputCount, checked.scaling);
    const scaled = targetScaler.transform({ data, shape: [rowCount, outputCount] }).data;
    const { rows, inputScaler } = toRows(functionName, denseInputs, scaled, checked);
    return new GgapRbf(
      { inputScaler, ...trainNetwork(functionName, rows, checked) },
      targetScaler,
      shape.length as 1 | 2,
    );
  }

  /**
   * Creates a network without neurons, for training by {@link GgapRbf.learn}. Significance assumes uniform inputs.
   *
   * @throws `INVALID_OPTION` if a range is not `[low, high]` with `low` below `high`.
   */
  static create(options: CreateOptions): GgapRbf {
    const functionName = 'GgapRbf.create';
    const { rawOptions, settings } = readGrowthOptions(functionName, options, {
      inputRanges: rule.required(),
      targetRanges: rule.required(),
    });
    const inputRanges = readRanges(functionName, 'inputRanges', rawOptions.inputRanges);
    const targetRanges = readRanges(functionName, 'targetRanges', rawOptions.targetRanges);
    checkSize(functionName, inputRanges.length, targetRanges.length, settings.maxNeurons);
    const learner = createLearner(
      new Neurons(inputRanges.length, new Float64Array(targetRanges.length).fill(0.5)),
      { type: 'uniform', low: inputRanges.map(() => 0), high: inputRanges.map(() => 1) },
      {
        decay: PAPER_DECAY,
        minError: 0,
        ...settings,
        update: selectUpdateRule(functionName, settings, inputRanges.length, targetRanges.length),
      },
    );
    const report = { stopReason: 'endOfData', rows: 0, added: 0, pruned: 0, trainingError: 0 } as const;
    const parts = { inputScaler: createRangeScaler(inputRanges), learner, report };
    return new GgapRbf(parts, createRangeScaler(targetRanges), targetRanges.length === 1 ? 1 : 2);
  }

  /**
   * Restores a network that predicts, and continues learning, exactly as the saved one would.
   *
   * @throws `INVALID_MODEL`
   */
  static fromJSON(json: unknown): GgapRbf {
    const functionName = 'GgapRbf.fromJSON';
    const rules = {
      ...createSavedNetworkRules(),
      targetScaler: rule.required(),
      targetRank: rule.oneOf([1, 2]),
    };
    return readSaved(
      functionName,
      json,
      ENVELOPE,
      rules,
      (saved) => {
        const targetScaler = Scaler.fromJSON(saved.targetScaler);
        const outputCount = targetScaler.offset.length;
        if (outputCount > 1) rule.oneOf([2]).check(functionName, 'targetRank', saved.targetRank);
        return new GgapRbf(restoreNetwork(functionName, saved, outputCount), targetScaler, saved.targetRank);
      },
      MIGRATIONS,
    );
  }

  /** The number of outputs. */
  get outputs(): number {
    return this.#target.length;
  }

  /** The predictions for `inputs`, as [rows] or [rows, outputs] like the targets. */
  predict(inputs: Array2d): NdArray {
    const values = this.#invertScaling(this.computeBatchOutputs('GgapRbf.predict', inputs));
    return toNdArray(values, [values.length / this.outputs, this.outputs].slice(0, this.#targetRank));
  }

  /** The outputs for one input. */
  predictRow(input: Array1d): number[];
  /** The same, written to `output`, so that nothing is allocated. */
  predictRow(input: Array1d, output: Float64Array): Float64Array;
  predictRow(input: Array1d, output?: Float64Array): number[] | Float64Array {
    const values = this.#invertScaling(
      this.computeOutputs('GgapRbf.predictRow', input, output ?? this.#target),
    );
    return output ?? Array.from(values);
  }

  /**
   * Takes one online step, which updates the network and may add or prune a neuron.
   *
   * @param input [featureCount]
   * @param target A number, or [outputCount].
   * @param options There are none, so any key throws `UNKNOWN_OPTION`.
   * @throws `SHAPE_MISMATCH`, `NON_FINITE` or `LIMIT_EXCEEDED`; the network is then unchanged.
   */
  learn(input: Array1d, target: number | Array1d, options?: Record<string, never>): StepOutcome {
    const functionName = 'GgapRbf.learn';
    if (options !== undefined) readOptions(functionName, options, {});
    if (typeof target === 'number') this.#scalarTarget[0] = target;
    scaleRow(
      functionName,
      'target',
      typeof target === 'number' ? this.#scalarTarget : target,
      this.#targetScaling,
      this.#target,
    );
    checkLearnable(functionName, 'target', this.#target);
    return this.learnRow(functionName, input, this.#target);
  }

  /** Returns plain JSON that {@link GgapRbf.fromJSON} loads. */
  toJSON(): SavedGgapRbf {
    return {
      ...this.saveNetwork(ENVELOPE),
      targetScaler: this.targetScaler.toJSON(),
      targetRank: this.#targetRank,
    };
  }

  #invertScaling(values: Float64Array): Float64Array {
    const { offset, scale } = this.#targetScaling;
    for (let start = 0; start < values.length; start += offset.length) {
      for (let index = 0; index < offset.length; index++) {
        values[start + index] = values[start + index] * scale[index] + offset[index];
      }
    }
    return values;
  }
}
