import {
  type Array1d,
  type Array2d,
  cloneFrozen,
  type Envelope,
  getShape,
  MiError,
  type NdArray,
  readClassIndices,
  readOptions,
  readSaved,
  rule,
  softmaxRows,
  toDense,
} from '@mi/core';
import { correctPriors, fitTemperature, type TemperatureFit } from '@mi/eval';

/** Why fitting stopped, and the mean cross-entropy before and after calibration. */
export type CalibrationReport = Omit<TemperatureFit, 'temperature'>;

/** Options of {@link Calibration.fit}. */
export interface CalibrationOptions {
  /**
   * The class frequencies, if the model was trained with balanced class weights. Probabilities are multiplied by
   * them and normalized, which removes the bias toward rare classes.
   */
  priors?: ArrayLike<number>;
}

/** A {@link Calibration} as JSON. */
export interface SavedCalibration extends Envelope {
  temperature: number;
  priors?: number[];
  report: CalibrationReport;
}

const SAVED = { format: '@mi/cmkd/calibration', version: 1 };

function createPriorsRule() {
  return rule.array(rule.number({ above: 0 })).optional();
}

/** Temperature scaling (Guo et al. 2017), which preserves the argmax, with an optional correction by class priors. */
export class Calibration {
  readonly temperature: number;
  readonly priors?: readonly number[];
  readonly report: Readonly<CalibrationReport>;

  private constructor({ temperature, priors, report }: Omit<SavedCalibration, keyof Envelope>) {
    this.temperature = temperature;
    this.priors = cloneFrozen(priors);
    this.report = cloneFrozen(report);
  }

  /**
   * Fits the temperature that minimizes the cross-entropy of held-out examples. With n examples and no error, the
   * calibrated confidence is (n + 1) / (n + 2), not 1.
   *
   * @param logits [rowCount, classCount], of examples that the model was not trained on.
   * @param labels [rowCount] class indices.
   * @throws `INSUFFICIENT_DATA` without a row or with fewer than 2 classes; `SHAPE_MISMATCH`; `NON_FINITE`;
   * `INVALID_INPUT` for a label that is not a class index.
   */
  static fit(logits: Array2d, labels: Array1d, options?: CalibrationOptions): Calibration {
    const functionName = 'Calibration.fit';
    const { priors } = readOptions(functionName, options, { priors: createPriorsRule() });
    const dense = toDense(functionName, 'logits', logits, { rank: 2 });
    const [rowCount, classCount] = dense.shape;
    if (rowCount === 0 || classCount < 2) {
      const message = `logits must have at least 1 row and 2 classes, got shape [${rowCount}, ${classCount}]`;
      throw new MiError('INSUFFICIENT_DATA', functionName, message);
    }
    assertPriorCount(functionName, priors, dense);
    const classIndices = readClassIndices(functionName, labels, classCount, rowCount);
    // The logits assume equal priors, so the rows are reweighted to that distribution.
    const rowWeights = priors && classIndices.map((classIndex) => 1 / priors[classIndex]);
    const { temperature, ...report } = fitTemperature(dense, classIndices, { rowWeights });
    return new Calibration({ temperature, priors, report });
  }

  /**
   * Restores the result of {@link Calibration.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION`.
   */
  static fromJSON(json: unknown): Calibration {
    const rules = {
      temperature: rule.number({ above: 0 }),
      priors: createPriorsRule(),
      report: rule.object({
        stopReason: rule.oneOf(['converged', 'uninformative']),
        lossBefore: rule.number(),
        lossAfter: rule.number(),
      }),
    };
    return readSaved('Calibration.fromJSON', json, SAVED, rules, (fields) => new Calibration(fields));
  }

  /**
   * Computes calibrated probabilities.
   *
   * @param logits [rowCount, classCount].
   * @returns [rowCount, classCount].
   * @throws `SHAPE_MISMATCH`; `NON_FINITE`.
   */
  probabilities(logits: Array2d): NdArray {
    const functionName = 'Calibration.probabilities';
    const dense = toDense(functionName, 'logits', logits, { rank: 2 });
    assertPriorCount(functionName, this.priors, dense);
    const probabilities = softmaxRows(dense, this.temperature);
    return this.priors ? correctPriors(probabilities, { targetPriors: this.priors }) : probabilities;
  }

  /** Returns plain JSON that {@link Calibration.fromJSON} loads. */
  toJSON(): SavedCalibration {
    const { temperature, priors, report } = this;
    return { ...SAVED, temperature, ...(priors && { priors: [...priors] }), report: { ...report } };
  }
}

function assertPriorCount(
  functionName: string,
  priors: readonly number[] | undefined,
  logits: Array2d,
): void {
  const [, classCount] = getShape(logits);
  if (priors === undefined || priors.length === classCount) return;
  const message = `priors has ${priors.length} entries, but logits has ${classCount} classes`;
  throw new MiError('SHAPE_MISMATCH', functionName, message);
}
