import {
  type Array2d,
  argMax,
  cloneFrozen,
  createLabelRule,
  dot,
  type Envelope,
  type Label,
  MiError,
  type NdArray,
  readOptions,
  readSaved,
  rowsOf,
  rule,
  softmaxRows,
  toDense,
} from '@mi/core';
import { checkCount } from '../channels/info';
import { createShrinkageRule, readLabeledRows, type Shrinkage } from './classes';
import { fitDiscriminants } from './discriminants';

export interface LdaOptions {
  /** Shrinks the correlations between features toward 0. The default is `'auto'`, Ledoit and Wolf's estimate for each class, as in scikit-learn. */
  shrinkage?: Shrinkage;
  /** `'observed'`, the default, uses the class frequencies as priors. */
  priors?: 'observed' | 'equal';
}

export interface SavedLda<L extends Label = Label> extends Envelope {
  classes: L[];
  /** [classes, features] */
  weights: number[][];
  biases: number[];
  report: { shrinkage: number[] };
}

const SAVED = { format: '@mi/eeg-dsp/lda', version: 1 };
const MAX_DIMENSION = 5000;

/** Linear discriminant analysis with shrinkage. It works with more features than rows, and in any units. */
export class Lda<L extends Label = string> {
  /** The class of each column of {@link Lda.probabilities}. */
  readonly classes: readonly L[];
  /** The shrinkage that was used for each class. */
  readonly report: { readonly shrinkage: readonly number[] };
  readonly #weights: Float64Array[];
  readonly #biases: number[];

  private constructor(classes: L[], weights: Float64Array[], biases: number[], report: SavedLda['report']) {
    this.classes = cloneFrozen(classes);
    this.report = cloneFrozen(report);
    this.#weights = weights;
    this.#biases = biases;
  }

  /**
   * Fits the discriminants.
   *
   * @param features [rowCount, featureCount]; one of the two must be at most 5,000.
   * @param labels One per row, with at least 2 classes of 2 rows each.
   * @param options The shrinkage and priors.
   * @throws `INSUFFICIENT_DATA`, `LIMIT_EXCEEDED` or `NON_FINITE`.
   */
  static fit<L extends Label>(features: Array2d, labels: ArrayLike<L>, options?: LdaOptions): Lda<L> {
    const functionName = 'Lda.fit';
    const { shrinkage, priors } = readOptions(functionName, options, {
      shrinkage: createShrinkageRule().default('auto'),
      priors: rule.oneOf(['observed', 'equal']).default('observed'),
    });
    const { dense, groups } = readLabeledRows(functionName, features, labels);
    if (Math.min(...dense.shape) > MAX_DIMENSION) {
      throw new MiError(
        'LIMIT_EXCEEDED',
        functionName,
        `either the row count or the column count of features must be at most ${MAX_DIMENSION}, got shape [${dense.shape.join(', ')}]`,
      );
    }
    const rows = rowsOf(dense);
    const rowsByClass = Array.from(groups.values(), (indices) => indices.map((index) => rows[index]));
    const { weights, biases, shrinkages } = fitDiscriminants(functionName, rowsByClass, shrinkage);
    const logPriors = rowsByClass.map(({ length }) =>
      priors === 'observed' ? Math.log(length / rows.length) : 0,
    );
    return new Lda(
      [...groups.keys()],
      weights,
      biases.map((bias, index) => bias + logPriors[index]),
      { shrinkage: shrinkages },
    );
  }

  /**
   * Restores a model from {@link Lda.toJSON}.
   *
   * @throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`.
   */
  static fromJSON<L extends Label = string>(json: unknown): Lda<L> {
    const functionName = 'Lda.fromJSON';
    const rules = {
      classes: rule.array(createLabelRule()),
      weights: rule.required(),
      biases: rule.array(rule.number()),
      report: rule.object({ shrinkage: rule.array(rule.number({ min: 0, max: 1 })) }),
    };
    return readSaved(functionName, json, SAVED, rules, ({ classes, weights, biases, report }) => {
      const rows = rowsOf(toDense(functionName, 'weights', weights, { rank: 2 }));
      checkCount(functionName, 'weights', rows.length, Math.max(classes.length, 2), 'class');
      checkCount(functionName, 'biases', biases.length, classes.length, 'class');
      checkCount(functionName, 'report.shrinkage', report.shrinkage.length, classes.length, 'class');
      return new Lda(classes as L[], rows, biases, report);
    });
  }

  /** Returns the most probable class of each row of [rowCount, featureCount]. */
  predict(features: Array2d): L[] {
    return this.#computeLogits('Lda.predict', features).map((logits) => this.classes[argMax(logits)]);
  }

  /**
   * Computes the posterior probabilities of the Gaussian model. For probabilities that are calibrated on held-out
   * trials, use `EegDecoder`.
   *
   * @param features [rowCount, featureCount].
   * @returns [rowCount, classCount].
   * @throws `SHAPE_MISMATCH` or `NON_FINITE`.
   */
  probabilities(features: Array2d): NdArray {
    const logits = this.#computeLogits('Lda.probabilities', features);
    return softmaxRows({
      data: Float64Array.from(logits.flat()),
      shape: [logits.length, this.classes.length],
    });
  }

  /** Returns plain JSON that {@link Lda.fromJSON} loads. */
  toJSON(): SavedLda<L> {
    return {
      ...SAVED,
      classes: [...this.classes],
      weights: this.#weights.map((row) => [...row]),
      biases: [...this.#biases],
      report: { shrinkage: [...this.report.shrinkage] },
    };
  }

  #computeLogits(functionName: string, features: Array2d): number[][] {
    const dense = toDense(functionName, 'features', features, { rank: 2 });
    const featureCount = this.#weights[0].length;
    if (dense.shape[0] > 0 && dense.shape[1] !== featureCount) {
      throw new MiError(
        'SHAPE_MISMATCH',
        functionName,
        `features must have ${featureCount} columns, as when fitted, got ${dense.shape[1]}`,
      );
    }
    return rowsOf(dense).map((row) =>
      this.#weights.map((weights, index) => dot(weights, row) + this.#biases[index]),
    );
  }
}
