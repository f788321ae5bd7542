import { argMax, clamp, type Label, mean, range, softmax, sum } from '@mi/core';
import { bootstrap, type ClassScores, calibrationError, classificationReport, wilcoxon } from '@mi/eval';

/**
 * A mean over models with its 95% interval. The interval combines, in quadrature, a bootstrap over clusters of test
 * examples and a bootstrap over the models. With n test examples, it extends at least 3/n to each side.
 */
export interface Score {
  estimate: number;
  low: number;
  high: number;
  /** The value for each fold's model. */
  folds: number[];
}

/** The test scores of one kind of model. */
export interface TestScores {
  accuracy: Score;
  balancedAccuracy: Score;
  /** Means over the folds. */
  perClass: ClassScores<string>[];
  /** `[actual][predicted]`, summed over the folds. */
  confusion: number[][];
  /** The expected calibration error, before and after temperature scaling and prior correction. */
  calibrationError: { raw: number; calibrated: number };
}

/** A paired comparison of two kinds of model on the same folds and test clips. */
export interface Comparison {
  /** The difference in balanced accuracy. */
  gain: Score;
  /** The smallest gain whose interval would exclude 0 on this test set. */
  minDetectableGain: number;
  /** The one-sided Wilcoxon signed-rank test over the folds. With five folds, it is at least 0.031. */
  pValue: number;
  /** `'unclear'` if the interval includes 0, or if a control explains the gain. */
  verdict: 'better' | 'worse' | 'unclear';
  /** The control that explains a gain whose interval excludes 0. */
  explainedBy?: 'smoothed' | 'shuffled';
}

/** One model's outputs on the test examples. */
export interface Predictions {
  /** Class indices. */
  labels: number[];
  /** The examples of one cluster are resampled together. */
  clusters: Label[];
  logits: number[][];
  temperature: number;
  priors?: number[];
}

/** A value for one example under one model, such as 1 for a correct prediction. */
interface Observation {
  /** Strata have equal weight in the mean. */
  stratum: number;
  cluster: Label;
  value: number;
}

const RESAMPLE_COUNT = 1000;
/** Smaller differences are rounding error. */
const TIE_TOLERANCE = 1e-9;

function computeStratifiedMean(observations: Observation[]): number {
  const [totals, counts]: number[][] = [[], []];
  for (const { stratum, value } of observations) {
    totals[stratum] = (totals[stratum] ?? 0) + value;
    counts[stratum] = (counts[stratum] ?? 0) + 1;
  }
  return mean(totals.flatMap((total, stratum) => total / counts[stratum]));
}

/** Returns the score, and the unclamped distance from its estimate to its lower bound. */
function computeScore(observationsByFold: Observation[][], minScore: number): [Score, number] {
  const observations = observationsByFold.flat();
  // Clusters are drawn within each class, so that no resample loses a rare class.
  const { estimate, ...clusterInterval } = bootstrap(observations, computeStratifiedMean, {
    groups: observations.map(({ stratum, cluster }) => `${stratum}/${cluster}`),
    strata: observations.map(({ stratum }) => stratum),
    resamples: RESAMPLE_COUNT,
  });
  const folds = observationsByFold.map(computeStratifiedMean);
  const foldInterval = bootstrap(folds, mean);
  // The rule of three: an event that n examples never show may have a probability of up to 3/n.
  const minMargin = 3 / observationsByFold[0].length;
  const [lowerMargin, upperMargin] = (['low', 'high'] as const).map((side) =>
    Math.max(
      minMargin,
      Math.hypot(clusterInterval[side] - estimate, foldInterval[side] - foldInterval.estimate),
    ),
  );
  const [low, high] = [estimate - lowerMargin, estimate + upperMargin].map((bound) =>
    clamp(bound, minScore, 1),
  );
  return [{ estimate, low, high, folds }, lowerMargin];
}

/** Scores each prediction as 1 if it is correct, and otherwise 0. With `isBalanced`, each class is a stratum. */
function scorePredictions(folds: Predictions[], isBalanced: boolean): Observation[][] {
  return folds.map(({ labels, clusters, logits }) =>
    labels.map((label, index) => ({
      stratum: isBalanced ? label : 0,
      cluster: clusters[index],
      value: Number(argMax(logits[index]) === label),
    })),
  );
}

function calibrateLogits({ logits, temperature, priors }: Predictions): number[][] {
  return logits.map((row) => row.map((logit, index) => logit / temperature + Math.log(priors?.[index] ?? 1)));
}

/** Scores the models of all folds. */
export function computeTestScores(classes: string[], folds: Predictions[]): TestScores {
  const classIndices = range(classes.length);
  const reports = folds.map(({ labels, logits }) =>
    classificationReport(labels, logits.map(argMax), { classes: classIndices }),
  );
  const computeCalibrationError = (getLogits: (fold: Predictions) => number[][]) =>
    mean(
      folds.map((fold) =>
        calibrationError(
          fold.labels,
          getLogits(fold).map((row) => softmax(row)),
          { classes: classIndices },
        ),
      ),
    );
  return {
    accuracy: computeScore(scorePredictions(folds, false), 0)[0],
    balancedAccuracy: computeScore(scorePredictions(folds, true), 0)[0],
    perClass: classes.map((label, index) => {
      const averageMetric = (key: Exclude<keyof ClassScores, 'label'>) =>
        mean(reports.map(({ perClass }) => perClass[index][key]));
      return {
        label,
        precision: averageMetric('precision'),
        recall: averageMetric('recall'),
        f1: averageMetric('f1'),
        support: averageMetric('support'),
      };
    }),
    confusion: classIndices.map((actual) =>
      classIndices.map((predicted) =>
        sum(reports.map(({ confusion }) => confusion.counts[actual][predicted])),
      ),
    ),
    calibrationError: {
      raw: computeCalibrationError(({ logits }) => logits),
      calibrated: computeCalibrationError(calibrateLogits),
    },
  };
}

/** Compares the balanced accuracy of `model` with that of `reference`, paired by fold and test example. */
export function comparePredictions(model: Predictions[], reference: Predictions[]): Comparison {
  const referenceObservations = scorePredictions(reference, true);
  const differences = scorePredictions(model, true).map((observations, fold) =>
    observations.map((observation, index) => ({
      ...observation,
      value: observation.value - referenceObservations[fold][index].value,
    })),
  );
  const [gain, minDetectableGain] = computeScore(differences, -1);
  const roundedGains = gain.folds.map((value) => Math.round(value / TIE_TOLERANCE));
  const { pValue } = wilcoxon(
    roundedGains,
    roundedGains.map(() => 0),
    { alternative: 'greater' },
  );
  const verdict = gain.low > TIE_TOLERANCE ? 'better' : gain.high < -TIE_TOLERANCE ? 'worse' : 'unclear';
  return { gain, minDetectableGain, pValue, verdict };
}

/**
 * Withdraws the verdict `'better'` unless the distilled student significantly exceeds label smoothing and scores above
 * the shuffled control. The latter keeps the teacher's knowledge of each class, so significance is not required of it.
 *
 * @param comparison The distilled student against the baseline.
 * @param controls The distilled student against each control.
 */
export function applyControls(
  comparison: Comparison,
  controls: { smoothed: Comparison; shuffled: Comparison },
): Comparison {
  if (comparison.verdict !== 'better') return comparison;
  if (controls.smoothed.verdict !== 'better')
    return { ...comparison, verdict: 'unclear', explainedBy: 'smoothed' };
  if (controls.shuffled.gain.estimate <= TIE_TOLERANCE)
    return { ...comparison, verdict: 'unclear', explainedBy: 'shuffled' };
  return comparison;
}
