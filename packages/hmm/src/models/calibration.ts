// An HMM treats frames as independent given the states, so it counts the evidence of correlated frames several times.
// Dividing the log-likelihoods by a temperature corrects that (Guo et al. 2017).
import { argMax, MiError, mean, range, rule, sum, toNdArray } from '@mi/core';
import type { TrainingSet } from '../frames/training-set';
import { fitGaussianHmm } from '../training/gaussian-fit';
import type { TrainingSettings } from '../training/options';
import { GmmHmm } from './gmm-hmm';
import { HiddenMarkovModel } from './hidden-markov-model';

/**
 * The log-likelihoods of n frames are divided by max(1, `temperature` n^`exponent`) before Bayes' rule. n includes
 * missing frames.
 */
export interface LikelihoodCalibration {
  temperature: number;
  /** From 0, where correlations are short, to 1, where all frames of a sequence repeat the same evidence. */
  exponent: number;
}

interface HeldOutScore {
  /** Each class's log-likelihood minus the highest. */
  margins: number[];
  classIndex: number;
  frameCount: number;
  weight: number;
}

/** Leaves the log-likelihoods unchanged. */
export const NO_CALIBRATION: LikelihoodCalibration = { temperature: 1, exponent: 0 };

const FOLD_COUNT = 3;
// No further fold runs once this many sequences have been held out.
const TARGET_HELD_OUT_COUNT = 150;
// A fold's model is initialized from the model of all sequences, and updated this many times without the held-out ones.
const FOLD_ITERATIONS = 2;
// Prefixes are scored because streams classify them, and because whole sequences may all be classified correctly.
const PREFIX_FRACTIONS = [1, 1 / 4, 1 / 16];
const EXPONENTS = [0, 0.5, 1];
const TEMPERATURE_STEP_COUNT = 32;
// Added to each probability, to bound the loss of a mislabeled or outlying sequence.
const PROBABILITY_OFFSET = 1e-3;
const NEGLIGIBLE_LOGIT = -20;
// Rounding error, which depends on the units, must not select among equal losses.
const LOSS_TOLERANCE = 1e-6;

/** Returns the rule of {@link LikelihoodCalibration}. */
export function createCalibrationRule() {
  return rule.object({ temperature: rule.number({ above: 0 }), exponent: rule.number({ min: 0, max: 1 }) });
}

/** Returns the divisor of the log-likelihoods of `frameCount` frames. */
export function computeTemperature(
  { temperature, exponent }: LikelihoodCalibration,
  frameCount: number,
): number {
  return Math.max(1, temperature * frameCount ** exponent);
}

function computeLogLoss(scores: readonly HeldOutScore[], calibration: LikelihoodCalibration): number {
  let loss = 0;
  for (const { margins, classIndex, frameCount, weight } of scores) {
    const factor = 1 / computeTemperature(calibration, frameCount);
    let total = 0;
    for (const margin of margins) if (factor * margin > NEGLIGIBLE_LOGIT) total += Math.exp(factor * margin);
    loss -= weight * Math.log(PROBABILITY_OFFSET + Math.exp(factor * margins[classIndex]) / total);
  }
  return loss;
}

/** Minimizes the loss by grid search, because it is not convex. Among equal losses, it selects the lowest temperature. */
function selectCalibration(scores: readonly HeldOutScore[], meanFrameCount: number): LikelihoodCalibration {
  let best = { calibration: NO_CALIBRATION, loss: computeLogLoss(scores, NO_CALIBRATION) };
  for (let step = 1; step <= TEMPERATURE_STEP_COUNT; step++) {
    for (const exponent of EXPONENTS) {
      const calibration = { temperature: Math.SQRT2 ** step / meanFrameCount ** exponent, exponent };
      const loss = computeLogLoss(scores, calibration);
      if (loss < best.loss - LOSS_TOLERANCE) best = { calibration, loss };
    }
  }
  return best.calibration;
}

/** Scores the prefixes of the sequences at `indices` in one class's training set. All classes get the same total weight. */
function scorePrefixes(
  models: readonly GmmHmm[],
  { sequences }: TrainingSet,
  indices: number[],
  classIndex: number,
  threads: number | undefined,
): HeldOutScore[] {
  const { columnCount, lengths, weights, readFrames } = sequences;
  const totalWeight = sum(indices.map((index) => weights[index]));
  const prefixes = indices.flatMap((index) => {
    const frames = readFrames(index);
    return PREFIX_FRACTIONS.map((fraction) => {
      const frameCount = Math.ceil(fraction * lengths[index]);
      const weight = (Math.sqrt(fraction) * weights[index]) / totalWeight;
      return { data: frames.subarray(0, frameCount * columnCount), frameCount, weight };
    });
  });
  const arrays = prefixes.map(({ data, frameCount }) => toNdArray(data, [frameCount, columnCount]));
  const scoresByModel = models.map((model) => model.logLikelihoods(arrays, { threads }));
  return prefixes.flatMap(({ frameCount, weight }, index) => {
    const logLikelihoods = scoresByModel.map((scores) => scores[index]);
    const maxLogLikelihood = logLikelihoods[argMax(logLikelihoods)];
    const margins = logLikelihoods.map((logLikelihood) => logLikelihood - maxLogLikelihood);
    return Number.isFinite(maxLogLikelihood) ? [{ margins, classIndex, frameCount, weight }] : [];
  });
}

/**
 * Fits the calibration to held-out sequences. The only sequence of a class is not held out.
 *
 * @param fit The result of `fitClassModels`.
 */
export function fitCalibration(
  functionName: string,
  { models, scale, classData }: { models: GmmHmm[]; scale: readonly number[]; classData: TrainingSet[] },
  settings: TrainingSettings,
): LikelihoodCalibration {
  const maxIterations = Math.min(settings.maxIterations, FOLD_ITERATIONS);
  const foldSettings = { ...settings, maxIterations, restarts: 1, onProgress: undefined };
  const refitModel = (model: GmmHmm, data: TrainingSet) => {
    try {
      const { parameters } = HiddenMarkovModel.getInternals(model);
      return GmmHmm.fromFit(fitGaussianHmm(functionName, data, foldSettings, scale, parameters));
    } catch (error) {
      // The remaining sequences may all be too short for autoregressiveOrder.
      if (error instanceof MiError && error.code === 'INSUFFICIENT_DATA') return model;
      throw error;
    }
  };
  const indicesByClass = classData.map(({ inputIndices }) => range(inputIndices.length));
  const targetCountPerClass = Math.ceil(TARGET_HELD_OUT_COUNT / models.length);
  const scores: HeldOutScore[] = [];
  for (let fold = 0, heldOutCount = 0; fold < FOLD_COUNT && heldOutCount < TARGET_HELD_OUT_COUNT; fold++) {
    const heldOutIndices = indicesByClass.map((indices) => {
      const stride = Math.max(FOLD_COUNT, Math.floor(indices.length / targetCountPerClass));
      return indices.length > 1 ? indices.filter((index) => index % stride === fold) : [];
    });
    const foldModels = models.map((model, classIndex) => {
      const heldOut = new Set(heldOutIndices[classIndex]);
      const trainingIndices = indicesByClass[classIndex].filter((index) => !heldOut.has(index));
      return heldOut.size > 0
        ? refitModel(model, classData[classIndex].selectSequences(trainingIndices))
        : model;
    });
    for (const [classIndex, indices] of heldOutIndices.entries()) {
      if (indices.length === 0) continue;
      scores.push(...scorePrefixes(foldModels, classData[classIndex], indices, classIndex, settings.threads));
      heldOutCount += indices.length;
    }
  }
  return selectCalibration(scores, mean(classData.flatMap(({ sequences }) => sequences.lengths)));
}
