// Fits a decoder: a profile per subject, a classifier per kind of feature, and their calibrated combination.
import { argMax, groupIndicesByLabel, MiError, rowsOf } from '@mi/core';
import { pick, type Split } from '@mi/eval';
import { describeExcessAmplitude } from '../epochs/epoch';
import { type BandCovariances, selectTrials } from '../epochs/trials';
import { PAPER_BANDS } from '../features/covariances';
import { type Discriminants, fitDiscriminants, fitRidgeDiscriminants } from '../features/discriminants';
import { Fbcsp } from '../features/fbcsp';
import { Aligner, allocateCovariances, averageCovariances, fitAlignment } from './alignment';
import { computeScores, fitStacking } from './calibration';
import { type Dataset, readClasses, runWithRunName } from './dataset';
import { chooseCalibrationFolds, type TrainingTrial } from './folds';
import { createMeasurer, type Measurement } from './measurements';
import type { FeatureKind } from './options';
import { fitCleaning, readWindows } from './preprocessing';
import type { DecoderReport, DecoderState, SubjectCleaning, SubjectProfile } from './state';

/** Aligned feature vectors by kind, one per trial. */
export type FeatureRows = Partial<Record<FeatureKind, Float64Array[]>>;

/** The measurements of the trials that are neither flat nor rejected. */
export interface MeasuredTrials {
  trials: TrainingTrial[];
  measurements: Measurement[];
  dropped: DecoderReport['dropped'];
}

/** One subject's trials, cleaned, measured and aligned. Nothing in it depends on other subjects or on labels. */
export interface PreparedSubject extends MeasuredTrials {
  profile: SubjectProfile;
  aligner: Aligner;
  features: FeatureRows;
}

interface ClassifierFit {
  discriminants: Discriminants;
  /** The class scores of the held-out trials, in the order of the folds. */
  heldOutScores: Float64Array[];
  features: Float64Array[];
}

/** The labeled trials and folds that every classifier is fitted to. */
interface ClassificationProblem {
  classIndices: number[];
  logPriors: number[];
  splits: Split[];
  heldOutClasses: number[];
}

// The candidate ridge penalties, as multiples of the mean variance. Transfer between subjects needs the large ones.
const RIDGES = [0.03, 0.3, 2, 10, 50];

function groupByRun({ readers }: Dataset, trials: readonly TrainingTrial[]) {
  return Array.from(
    Map.groupBy(trials, ({ run }) => run),
    ([run, members]) => ({ run, members, reader: readers[run], starts: members.map(({ start }) => start) }),
  );
}

/** Returns the results that earlier folds measured with the same spatial map, or an empty map. */
function getMeasurementCache(
  { measurementCaches }: Dataset,
  { spatialMap, asr }: SubjectCleaning,
  subject: string | number,
) {
  const key = JSON.stringify(spatialMap);
  const cached = measurementCaches.get(subject);
  if (!asr && cached?.key === key) return cached.results;
  const results = new Map<TrainingTrial, Measurement | string>();
  measurementCaches.set(subject, { key, results });
  return results;
}

/** Cleans and measures trials of one subject. */
export function measureTrials(
  dataset: Dataset,
  cleaning: SubjectCleaning,
  trials: readonly TrainingTrial[],
): MeasuredTrials {
  const { functionName, pipeline, kinds, names } = dataset;
  const { maxPeakToPeak } = dataset.settings;
  const measureWindows = createMeasurer(pipeline, kinds.includes('fbcsp') ? PAPER_BANDS : []);
  const results = getMeasurementCache(dataset, cleaning, trials[0].subject);
  for (const selection of groupByRun(
    dataset,
    trials.filter((trial) => !results.has(trial)),
  )) {
    runWithRunName(functionName, names[selection.run], () => {
      let nextTrialIndex = 0;
      for (const windows of readWindows(pipeline, cleaning, selection)) {
        for (const [index, measurement] of measureWindows(windows).entries()) {
          const reason = measurement.isFlat
            ? 'every channel is flat'
            : maxPeakToPeak && describeExcessAmplitude(windows[index], pipeline.channels, maxPeakToPeak);
          results.set(selection.members[nextTrialIndex++], reason || measurement);
        }
      }
    });
  }
  const measured: MeasuredTrials = { trials: [], measurements: [], dropped: [] };
  for (const trial of trials) {
    const result = results.get(trial) as Measurement | string;
    if (typeof result === 'string') {
      measured.dropped.push({
        run: trial.run,
        trialId: trial.trialId,
        label: trial.label,
        kind: 'amplitude',
        reason: result,
      });
    } else {
      measured.trials.push(trial);
      measured.measurements.push(result);
    }
  }
  return measured;
}

/**
 * Fits one subject's profile to `trials`, and computes their features.
 *
 * @throws `INSUFFICIENT_DATA` if every trial is flat or rejected.
 */
export function prepareSubject(dataset: Dataset, trials: readonly TrainingTrial[]): PreparedSubject {
  const { functionName, pipeline, kinds } = dataset;
  const selections = groupByRun(dataset, trials);
  const name = selections.map(({ run }) => dataset.names[run]).join(', ');
  const cleaning = runWithRunName(functionName, name, () => fitCleaning(functionName, pipeline, selections));
  const measured = measureTrials(dataset, cleaning, trials);
  const { measurements, dropped } = measured;
  if (measurements.length === 0) {
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `${name}: all trials were dropped, the first because ${dropped[0].reason}`,
    );
  }
  const aligner = new Aligner(fitAlignment(measurements));
  const features = {
    'tangent-space': kinds.includes('tangent-space')
      ? aligner.computeTangentFeatures(measurements)
      : undefined,
    amplitude: kinds.includes('amplitude') ? aligner.computeAmplitudeFeatures(measurements) : undefined,
  };
  return { ...measured, profile: { ...cleaning, ...aligner.statistics }, aligner, features };
}

function groupRowsByClass(rows: Float64Array[], classIndices: number[]): Float64Array[][] {
  return Array.from(groupIndicesByLabel(classIndices).values(), (members) => pick(rows, members));
}

/** Fits LDA with the ridge whose held-out scores have the lowest calibrated loss. */
function fitRidgeClassifier(
  features: Float64Array[],
  { classIndices, logPriors, splits, heldOutClasses }: ClassificationProblem,
): ClassifierFit {
  const scoresByFold = splits.map(({ train, test }) =>
    fitRidgeDiscriminants(groupRowsByClass(pick(features, train), pick(classIndices, train)), RIDGES).map(
      (discriminants) => test.map((trial) => computeScores(discriminants, features[trial])),
    ),
  );
  const scoresByRidge = RIDGES.map((_, ridgeIndex) => scoresByFold.flatMap((scores) => scores[ridgeIndex]));
  // Ties, as when nothing predicts the classes, go to the largest ridge.
  const gains = scoresByRidge.map(
    (scores, ridgeIndex) => 1e-6 * ridgeIndex - fitStacking([scores], heldOutClasses, logPriors).loss,
  );
  const [discriminants] = fitRidgeDiscriminants(groupRowsByClass(features, classIndices), [
    RIDGES[argMax(gains)],
  ]);
  return { discriminants, heldOutScores: scoresByRidge[argMax(gains)], features };
}

/** Fits FBCSP and shrinkage LDA. The spatial filters read labels, so each fold fits its own. */
function fitFbcspClassifier(
  { functionName, settings }: Dataset,
  covariances: BandCovariances,
  { classIndices, splits }: ClassificationProblem,
) {
  const fitModels = (training: BandCovariances, trainingClasses: number[]) => {
    const { model, features } = Fbcsp.fitTransform(training, { preset: settings.preset });
    const { weights, biases } = fitDiscriminants(
      functionName,
      groupRowsByClass(rowsOf(features), trainingClasses),
      'auto',
    );
    return { model, features: rowsOf(features), discriminants: { weights, biases } };
  };
  const heldOutScores = splits.flatMap(({ train, test }) => {
    const { model, discriminants } = fitModels(selectTrials(covariances, train), pick(classIndices, train));
    return rowsOf(model.transform(selectTrials(covariances, test))).map((row) =>
      computeScores(discriminants, row),
    );
  });
  return { ...fitModels(covariances, classIndices), heldOutScores };
}

function poolCovariances(
  { pipeline }: Dataset,
  subjects: readonly PreparedSubject[],
  targetCovariance: Float64Array,
): BandCovariances {
  const labels = subjects.flatMap(({ trials }) => trials.map(({ label }) => label));
  const covariances = allocateCovariances(pipeline, PAPER_BANDS, labels.length);
  let offset = 0;
  for (const { aligner, measurements } of subjects) {
    aligner.transportCovariances(measurements, targetCovariance, covariances.data.data.subarray(offset));
    offset += measurements.length * PAPER_BANDS.length * targetCovariance.length;
  }
  return { ...covariances, labels };
}

/**
 * Fits the classifiers and their combination to prepared subjects.
 *
 * @param onFitted Called after each kind of feature.
 * @returns The decoder's state, the trials that it was fitted to, and their features.
 * @throws `INSUFFICIENT_DATA` for too few classes or trials.
 */
export function fitClassifiers(
  dataset: Dataset,
  subjects: readonly PreparedSubject[],
  onFitted?: () => void,
) {
  const { functionName, pipeline, kinds } = dataset;
  const trials = subjects.flatMap((subject) => subject.trials);
  const dropped = [...dataset.dropped, ...subjects.flatMap((subject) => subject.dropped)].sort(
    (a, b) => a.run - b.run || a.trialId - b.trialId,
  );
  const classes = readClasses(functionName, trials, dropped);
  const classIndices = trials.map(({ label }) => classes.indexOf(label));
  const logPriors = Array.from(groupIndicesByLabel(classIndices).values(), ({ length }) =>
    Math.log(length / trials.length),
  );
  const { heldOut, splits } = chooseCalibrationFolds(
    functionName,
    trials,
    pipeline.end - pipeline.start,
    pipeline.seed,
  );
  const heldOutClasses = splits.flatMap(({ test }) => pick(classIndices, test));
  const problem = { classIndices, logPriors, splits, heldOutClasses };

  let fbcsp: DecoderState['fbcsp'];
  const fitKind = (kind: FeatureKind): ClassifierFit => {
    if (kind !== 'fbcsp')
      return fitRidgeClassifier(
        subjects.flatMap(({ features }) => features[kind] ?? []),
        problem,
      );
    const targetCovariance = averageCovariances(subjects.map(({ profile }) => profile.covariance));
    const fit = fitFbcspClassifier(dataset, poolCovariances(dataset, subjects, targetCovariance), problem);
    fbcsp = { model: fit.model, targetCovariance };
    return fit;
  };
  const fits = kinds.map((kind) => {
    const fit = fitKind(kind);
    onFitted?.();
    return fit;
  });
  const { scales, weights } = fitStacking(
    fits.map(({ heldOutScores }) => heldOutScores),
    heldOutClasses,
    logPriors,
  );
  const featureReports = fits.map(({ features }, index) => ({
    kind: kinds[index],
    featureCount: features[0].length,
    weight: weights[index],
  }));
  const state: DecoderState = {
    pipeline,
    classes,
    profile: subjects.length === 1 ? subjects[0].profile : undefined,
    fbcsp,
    classifiers: fits.map(({ discriminants }, index) => ({
      kind: kinds[index],
      scale: scales[index],
      ...discriminants,
    })),
    logPriors,
    // Laplace's rule of succession: n held-out trials support no error rate below 1 / (n + 2).
    smoothing: 2 / (heldOutClasses.length + 2),
    report: {
      trialCount: trials.length,
      subjectCount: subjects.length,
      heldOut,
      features: featureReports,
      dropped,
    },
  };
  const features: FeatureRows = Object.fromEntries(fits.map((fit, index) => [kinds[index], fit.features]));
  return { state, trials, features };
}
