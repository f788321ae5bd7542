import {
  type Array1d,
  type Array2d,
  argMax,
  createLabelRule,
  describeValue,
  getDistinctLabels,
  type Label,
  MiError,
  type NdArray,
  readLabels,
  readOptions,
  readSaved,
  rowsOf,
  rule,
  toNdArray,
} from '@mi/core';
import { trainNetwork } from './batch/training';
import { applyCalibration, type Calibration, fitCalibration } from './calibration';
import { checkSize, readInputs, toRows } from './data/inputs';
import { Network } from './network';
import type { StepOutcome } from './online/learner';
import { type GgapRbfOptions, readFitOptions } from './options';
import {
  createSavedNetworkRules,
  MIGRATIONS,
  type NetworkParts,
  restoreNetwork,
  type SavedNetwork,
} from './saved';

/** Options of {@link GgapRbfClassifier.fit}. */
export interface GgapRbfClassifierOptions<L extends Label = Label> extends GgapRbfOptions {
  /** The classes in the order of their probabilities, including any that occur only in later `learn` calls. */
  classes?: readonly L[];
}

/** The saved form of a {@link GgapRbfClassifier}: format `@mi/ggap-rbf/classifier`, version 3. */
export interface SavedGgapRbfClassifier<L extends Label = Label> extends SavedNetwork {
  classes: L[];
  calibration: Calibration;
}

const ENVELOPE = { format: '@mi/ggap-rbf/classifier', version: 3 };

function assertUniqueClasses(functionName: string, classes: readonly Label[]): void {
  if (new Set(classes).size < classes.length)
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      `classes must be unique, got ${classes.map(describeValue).join(', ')}`,
    );
}

function getClassIndex(functionName: string, classes: readonly Label[], label: Label): number {
  const index = classes.indexOf(label);
  if (index >= 0) return index;
  const message = `label ${describeValue(label)} is not among the classes ${classes.map(describeValue).join(', ')}; list it in the classes option of fit`;
  throw new MiError('INVALID_INPUT', functionName, message);
}

/** A growing and pruning RBF network with an output for each class, and probabilities calibrated on held-out rows. */
export class GgapRbfClassifier<L extends Label = Label> extends Network {
  /** The labels in the order of their probabilities. */
  readonly classes: readonly L[];
  readonly #calibration: Calibration;
  readonly #row: Float64Array;

  private constructor(parts: NetworkParts, classes: readonly L[], calibration: Calibration) {
    super(parts);
    this.classes = Object.freeze(classes);
    this.#calibration = calibration;
    this.#row = new Float64Array(classes.length);
  }

  /**
   * Fits a classifier. Without validation, as in online mode, it is calibrated on its training rows.
   *
   * @param inputs [rowCount, featureCount], finite, in any units.
   * @param labels One label per row.
   * @throws `SHAPE_MISMATCH`, `NON_FINITE`, `INSUFFICIENT_DATA` without rows, or `LIMIT_EXCEEDED` above 500 features and classes.
   */
  static fit<L extends Label>(
    inputs: Array2d,
    labels: ArrayLike<L>,
    options?: GgapRbfClassifierOptions<L>,
  ): GgapRbfClassifier<L> {
    const functionName = 'GgapRbfClassifier.fit';
    const checked = readFitOptions(functionName, options, {
      classes: rule.array(createLabelRule()).optional(),
    });
    const denseInputs = readInputs(functionName, inputs);
    const checkedLabels = readLabels(functionName, 'labels', labels, denseInputs.shape[0]);
    const classes = Array.from(options?.classes ?? getDistinctLabels(checkedLabels));
    assertUniqueClasses(functionName, classes);
    checkSize(functionName, denseInputs.shape[1], classes.length, checked.settings.maxNeurons);
    const oneHot = new Float64Array(checkedLabels.length * classes.length);
    for (const [row, label] of checkedLabels.entries())
      oneHot[row * classes.length + getClassIndex(functionName, classes, label)] = 1;

    const { rows, inputScaler } = toRows(functionName, denseInputs, oneHot, checked);
    const trained = trainNetwork(functionName, rows, checked);
    return new GgapRbfClassifier({ inputScaler, ...trained }, classes, fitCalibration(trained.scoreRows()));
  }

  /**
   * Restores a classifier that predicts, and continues learning, exactly as the saved one would.
   *
   * @throws `INVALID_MODEL`
   */
  static fromJSON<L extends Label = Label>(json: unknown): GgapRbfClassifier<L> {
    const functionName = 'GgapRbfClassifier.fromJSON';
    const rules = {
      ...createSavedNetworkRules(),
      classes: rule.array(createLabelRule()),
      calibration: rule.object({ sharpness: rule.number({ above: 0 }), offsets: rule.array(rule.number()) }),
    };
    return readSaved(
      functionName,
      json,
      ENVELOPE,
      rules,
      (saved) => {
        const { classes, calibration } = saved;
        assertUniqueClasses(functionName, classes);
        if (calibration.offsets.length !== classes.length) {
          throw new MiError(
            'SHAPE_MISMATCH',
            functionName,
            `calibration.offsets must have ${classes.length} entries, one per class, got ${calibration.offsets.length}`,
          );
        }
        return new GgapRbfClassifier(
          restoreNetwork(functionName, saved, classes.length),
          classes as L[],
          calibration,
        );
      },
      MIGRATIONS,
    );
  }

  /** The most probable class of each row. */
  predict(inputs: Array2d): L[] {
    return rowsOf(this.#computeProbabilities('GgapRbfClassifier.predict', inputs)).map(
      (row) => this.classes[argMax(row)],
    );
  }

  /** The probabilities of {@link GgapRbfClassifier.classes}, as [rows, classes]. */
  probabilities(inputs: Array2d): NdArray {
    return this.#computeProbabilities('GgapRbfClassifier.probabilities', inputs);
  }

  /** The most probable class of one input. */
  predictRow(input: Array1d): L {
    return this.classes[
      argMax(this.#computeRowProbabilities('GgapRbfClassifier.predictRow', input, this.#row))
    ];
  }

  /** The probabilities for one input. */
  rowProbabilities(input: Array1d): number[];
  /** The same, written to `output`, so that nothing is allocated. */
  rowProbabilities(input: Array1d, output: Float64Array): Float64Array;
  rowProbabilities(input: Array1d, output?: Float64Array): number[] | Float64Array {
    const values = this.#computeRowProbabilities(
      'GgapRbfClassifier.rowProbabilities',
      input,
      output ?? this.#row,
    );
    return output ?? Array.from(values);
  }

  /** Takes one online step toward `label`, which must be among the classes. The calibration is unchanged. */
  learn(input: Array1d, label: L, options?: Record<string, never>): StepOutcome {
    const functionName = 'GgapRbfClassifier.learn';
    if (options !== undefined) readOptions(functionName, options, {});
    this.#row.fill(0)[getClassIndex(functionName, this.classes, label)] = 1;
    return this.learnRow(functionName, input, this.#row);
  }

  /** Returns plain JSON that {@link GgapRbfClassifier.fromJSON} loads. */
  toJSON(): SavedGgapRbfClassifier<L> {
    return {
      ...this.saveNetwork(ENVELOPE),
      classes: [...this.classes],
      calibration: structuredClone(this.#calibration),
    };
  }

  #computeProbabilities(functionName: string, inputs: Array2d): NdArray {
    const values = this.computeBatchOutputs(functionName, inputs);
    const { length } = this.classes;
    for (let start = 0; start < values.length; start += length)
      applyCalibration(this.#calibration, values, start);
    return toNdArray(values, [values.length / length, length]);
  }

  #computeRowProbabilities(functionName: string, input: Array1d, output: Float64Array): Float64Array {
    const values = this.computeOutputs(functionName, input, output);
    applyCalibration(this.#calibration, values, 0);
    return values;
  }
}
