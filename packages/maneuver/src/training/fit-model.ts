import { childSeed, groupIndicesByLabel, Random, range, sum } from '@mi/core';
import { pick } from '@mi/eval';
import type { GmmHmm } from '@mi/hmm';
import { hasOperatingTarget, selectBestF1, selectOperatingPoint } from '../commit/operating-point';
import { type CheckedDrive, computeTargetClasses } from '../data/drives';
import { computeLogFingerprint } from '../data/fingerprint';
import { DEFAULT_FOLD_COUNT } from '../data/folds';
import type { DecisionLayer } from '../decision/decision-layer';
import { calibratePooling, type Pooling, type PoolingRow } from '../decision/pooling';
import { fitClassHmm, type LabeledFrames } from '../features/class-hmms';
import { FrameTable } from '../features/frames';
import type { WindowLayout } from '../features/window-statistics';
import { createFeatureStream, type ManeuverModel } from '../model';
import { computeOperatingCurve, type DriveTrace, traceDrive } from '../scoring/trace';
import { fitDecisionLayer } from './fit-layer';
import type { FitSettings } from './options';
import { planFit, planFolds } from './plan';
import { RowSampler, type SampledRow } from './rows';

/** A small training set gives shallow trees, so more of them can be evaluated in the same time per frame. */
const getTreeCount = (rowCount: number) => (rowCount > 4000 ? 56 : 96);
/** The forests of the held-out folds have this fraction of the trees. */
const FOLD_TREE_FRACTION = 1 / 3;
/** The confidence when no maneuver can be held out. */
const FALLBACK_CONFIDENCE = 0.5;
/** The exponents of the RBF network, the regression and the forest, before calibration. */
const POOLING_WEIGHTS = [0.03, 0.1, 1.15];
const POOLING_FLOOR = 0.005;

/** Fits one HMM per class. A class without frames gets the HMM of `fallback`, or else that of another class. */
function fitHmms(
  blocks: LabeledFrames[],
  classCount: number,
  windows: WindowLayout,
  seed: number,
  fallback?: GmmHmm[],
) {
  const hmms = range(classCount).map((index) =>
    fitClassHmm(blocks, index, windows, childSeed(seed, 'hmm', index)),
  );
  return hmms.map((hmm, index) => hmm ?? fallback?.[index] ?? (hmms.find(Boolean) as GmmHmm));
}

/** Fits the pooling to each fold's held-out rows, weighted back to the classes' true frequencies. */
function fitPoolingToFolds(
  folds: readonly { layer: DecisionLayer; heldOutRows: SampledRow[] }[],
  { samplingRates }: RowSampler,
): Pooling {
  const output = new Float64Array(samplingRates.length);
  const heldOutRows = folds.flatMap((fold) => fold.heldOutRows);
  const eventCount = new Set(heldOutRows.map(({ group }) => group)).size;
  const weightScale = eventCount / sum(heldOutRows.map(({ classIndex }) => 1 / samplingRates[classIndex]));
  const rows = folds.flatMap(({ layer, heldOutRows }) =>
    heldOutRows.map(({ inputs, classIndex }): PoolingRow => {
      layer.predict(inputs, output);
      const memberProbabilities = layer.memberProbabilities.map((probabilities) => probabilities.slice());
      return { memberProbabilities, classIndex, weight: weightScale / samplingRates[classIndex] };
    }),
  );
  // The offsets undo the lower sampling rate of frequent classes.
  const offsets = Array.from(samplingRates, (rate) => Math.log(1 / rate));
  return calibratePooling(rows, { weights: POOLING_WEIGHTS, offsets, floor: POOLING_FLOOR });
}

function selectConfidence(traces: readonly DriveTrace[], settings: FitSettings, hasTarget: boolean) {
  if (settings.confidence !== undefined) return { confidence: settings.confidence, notes: [] };
  if (traces.every(({ maneuvers }) => maneuvers.length === 0)) {
    return {
      confidence: FALLBACK_CONFIDENCE,
      notes: [`no maneuver could be held out, so confidence is ${FALLBACK_CONFIDENCE}`],
    };
  }
  const curve = computeOperatingCurve(traces);
  const { point, notes } = hasTarget
    ? selectOperatingPoint(curve, settings)
    : { point: selectBestF1(curve), notes: [] };
  const { confidence, precision, recall, falseAlarmsPerHour } = point;
  return { confidence, notes, operatingPoint: { precision, recall, falseAlarmsPerHour } };
}

/**
 * Fits a recognizer by stacking. The decision layer learns from the likelihoods of HMMs that were fitted without the drive,
 * and the pooling and the commit threshold are fitted to the held-out outputs of decision layers.
 */
export function fitModel(
  functionName: string,
  allDrives: readonly CheckedDrive[],
  settings: FitSettings,
): ManeuverModel {
  const { horizonSeconds, seed } = settings;
  const hasTarget = hasOperatingTarget(functionName, settings);
  const { drives, classes, signals, frameRate, windows, notes } = planFit(functionName, allDrives, settings);
  const plan = planFolds(drives, () => DEFAULT_FOLD_COUNT, childSeed(seed, 'folds'));
  let done = 0;
  const reportProgress = (stage: string) =>
    settings.onProgress?.({ stage, done: ++done, total: 2 * plan.splits.length + 2 });

  const blocks = plan.blocks.map(({ log, maneuvers }) => {
    const frames = new FrameTable(log, signals, frameRate);
    return {
      frames,
      maneuvers,
      targets: computeTargetClasses(maneuvers, classes, horizonSeconds, frameRate, frames.frameCount),
    };
  });
  const hmms = fitHmms(blocks, classes.length, windows, seed);
  const hmmsByBlock = blocks.map(() => hmms);
  for (const { train, test } of plan.splits) {
    const foldHmms = fitHmms(pick(blocks, train), classes.length, windows, seed, hmms);
    for (const blockIndex of test) hmmsByBlock[blockIndex] = foldHmms;
    reportProgress('HMMs');
  }

  const sampler = new RowSampler(blocks, classes.length, childSeed(seed, 'rows'));
  const rows = new Random(childSeed(seed, 'shuffle')).toShuffled(
    blocks.flatMap((block, index) =>
      sampler.sampleRows(block, index, createFeatureStream({ signals, windows, hmms: hmmsByBlock[index] })),
    ),
  );
  const treeCount = getTreeCount(rows.length);
  const featureLayout = { signalCount: signals.length, classCount: classes.length, windows };
  const layer = fitDecisionLayer(rows, classes, featureLayout, { treeCount, seed });
  reportProgress('decision layer');

  const folds = plan.splits.flatMap(({ test }, foldIndex) => {
    const testIndices = new Set(test);
    const trainingRows = rows.filter(({ blockIndex }) => !testIndices.has(blockIndex));
    const trainedClasses = new Set(trainingRows.map(({ classIndex }) => classIndex));
    reportProgress('held-out folds');
    if (trainedClasses.size < 2) return [];
    const options = {
      treeCount: Math.ceil(FOLD_TREE_FRACTION * treeCount),
      seed: childSeed(seed, 'fold', foldIndex),
    };
    const heldOutRows = rows.filter(
      ({ blockIndex, classIndex }) => testIndices.has(blockIndex) && trainedClasses.has(classIndex),
    );
    return [{ test, heldOutRows, layer: fitDecisionLayer(trainingRows, classes, featureLayout, options) }];
  });
  layer.pooling = fitPoolingToFolds(folds, sampler);

  const frameModel = { frameRate, horizonSeconds, signals, windows };
  const traces = (settings.confidence === undefined ? folds : []).flatMap((fold) => {
    fold.layer.pooling = layer.pooling;
    return fold.test.map((index) =>
      traceDrive(
        { ...frameModel, hmms: hmmsByBlock[index], layer: fold.layer },
        blocks[index].frames,
        blocks[index].maneuvers,
      ),
    );
  });
  const { confidence, operatingPoint, notes: thresholdNotes } = selectConfidence(traces, settings, hasTarget);
  reportProgress('operating point');

  const labels = drives.flatMap(({ maneuvers }) => maneuvers.map(({ label }) => label));
  const counts = Array.from(groupIndicesByLabel(labels), ([label, { length }]) => ({ label, count: length }));
  const signalNames = signals.map(({ name }) => name);
  const report = {
    maneuvers: counts,
    ...(operatingPoint && { operatingPoint }),
    fingerprints: drives.flatMap(({ log }) => computeLogFingerprint(log, signalNames) ?? []),
    notes: [...notes, ...describeSingletonClasses(counts), ...thresholdNotes],
  };
  const metadata = structuredClone(settings.metadata);
  return { ...frameModel, hmms, layer, sampleRate: drives[0].log.sampleRate, confidence, report, metadata };
}

/** Returns a note for each class with one example, which cannot be held out. */
export function describeSingletonClasses(counts: readonly { label: string; count: number }[]): string[] {
  return counts.flatMap(({ label, count }) =>
    count === 1 ? [`class "${label}" has 1 example; its probabilities are uncalibrated`] : [],
  );
}
