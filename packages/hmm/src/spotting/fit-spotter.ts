import {
  type Array3d,
  getDistinctLabels,
  type Label,
  MiError,
  range,
  readOptions,
  rule,
  sum,
  toNdArray,
} from '@mi/core';
import type { FitProgress } from '@mi/gmm';
import { Sequences } from '@mi/gmm/em';
import { MAX_STATE_COUNT } from '../chain/topology';
import { readSequences } from '../frames/read-frames';
import { checkOnePerSequence, TrainingSet } from '../frames/training-set';
import { CLASS_MODEL_DEFAULTS, fitClassModels } from '../models/class-models';
import { GmmHmm } from '../models/gmm-hmm';
import { fitGaussianHmm } from '../training/gaussian-fit';
import { createTrainingRules, type TrainingOptions } from '../training/options';
import { readSegments, type SpottedEvent } from './events';

/** The options of `HmmSpotter.fit`. `states`, `topology` and `minDurations` apply to the classes only. */
export interface HmmSpotterOptions<L extends Label = Label>
  extends Omit<TrainingOptions, 'onProgress' | 'stateLabels'> {
  /** The number of states per class. The default is 5, or the size of a `topology` mask. */
  states?: number;
  /** The default is `'leftRight'`, which separates consecutive events of one class. */
  topology?: TrainingOptions['topology'];
  /** The number of states of the ergodic background model. The default is 5. */
  backgroundStates?: number;
  /** As for `GmmHmm.fit`, but the default is 1, because a class has few frames. */
  prior?: number;
  /** The default is 1. */
  restarts?: number;
  /** As for `GmmHmm.fit`, with the class whose model is being fitted, or `null` for the background. */
  onProgress?: (progress: FitProgress & { label: L | null }) => void;
}

const DEFAULT_STATE_COUNT = 5;

/**
 * Estimates the probability that a segment ends in each state: the expected number of segments that do, divided by that
 * number plus the expected transitions from the state.
 *
 * @param exitPseudocount Added to each state's expected number of exits, so that a segment can end in any state.
 */
function estimateExitProbabilities(
  model: GmmHmm,
  { lengths, columnCount, weights, readFrames }: Sequences,
  exitPseudocount: number,
): number[] {
  const stateCount = model.states;
  const exitCounts = new Array<number>(stateCount).fill(exitPseudocount);
  const continuationCounts = new Array<number>(stateCount).fill(0);
  for (const [index, length] of lengths.entries()) {
    const { probabilities, transitionCounts } = model.smooth(
      toNdArray(readFrames(index), [length, columnCount]),
    );
    for (let state = 0; state < stateCount; state++) {
      exitCounts[state] += weights[index] * probabilities.get(length - 1, state);
      continuationCounts[state] +=
        weights[index] * sum(transitionCounts.data.subarray(state * stateCount, (state + 1) * stateCount));
    }
  }
  // One pseudo-transition keeps the probability below 1.
  return exitCounts.map((exitCount, state) => exitCount / (exitCount + continuationCounts[state] + 1));
}

/**
 * Fits a model to the events of each class, and one to the frames between events if there are any.
 *
 * @returns The arguments of the `HmmSpotter` constructor.
 * @throws `INSUFFICIENT_DATA` without any event, and as `readSegments` and `GmmHmm.fit` do.
 */
export function fitSpotterModels<L extends Label>(
  functionName: string,
  sequences: Array3d,
  events: readonly (readonly SpottedEvent<L>[])[],
  options?: HmmSpotterOptions<L>,
) {
  const { stateLabels: _, ...rules } = createTrainingRules(CLASS_MODEL_DEFAULTS);
  const { backgroundStates, sequenceWeights, ...checked } = readOptions(functionName, options, {
    ...rules,
    backgroundStates: rule.integer({ min: 1, max: MAX_STATE_COUNT }).default(DEFAULT_STATE_COUNT),
  });
  const { topology = 'leftRight', states = typeof topology === 'string' ? DEFAULT_STATE_COUNT : undefined } =
    checked;
  const settings = { ...checked, topology, states, sequenceWeights, stateLabels: undefined };
  const { columnCount, lengths, readFrames } = readSequences(functionName, sequences, {});
  checkOnePerSequence(functionName, { sequenceWeights, events }, lengths.length);
  const weights = sequenceWeights ?? lengths.map(() => 1);
  const segments = readSegments(functionName, events, lengths).filter(
    ({ sequence }) => weights[sequence] > 0,
  );
  const classes = getDistinctLabels(segments.flatMap(({ label }) => (label === null ? [] : [label])));
  if (classes.length === 0)
    throw new MiError('INSUFFICIENT_DATA', functionName, 'events must have at least one event');

  const recordings = lengths.map((_, index) => readFrames(index));
  const allData = new TrainingSet(
    new Sequences(
      columnCount,
      segments.map(({ start, end }) => end - start),
      (index) =>
        recordings[segments[index].sequence].subarray(
          segments[index].start * columnCount,
          segments[index].end * columnCount,
        ),
      segments.map(({ sequence }) => weights[sequence]),
    ),
    segments.map(({ sequence }) => sequence),
  );
  const indicesByLabel = Map.groupBy(range(segments.length), (index) => segments[index].label);
  const groups = classes.map((label) => indicesByLabel.get(label) as number[]);
  const { models, scale, classData } = fitClassModels(
    functionName,
    allData,
    groups,
    settings,
    (progress, group) => options?.onProgress?.({ ...progress, label: classes[group] }),
  );

  const backgroundIndices = indicesByLabel.get(null);
  const backgroundData = backgroundIndices && allData.selectSequences(backgroundIndices).toCanonicalOrder();
  const background =
    backgroundData &&
    GmmHmm.fromFit(
      fitGaussianHmm(
        functionName,
        backgroundData,
        {
          ...settings,
          states: backgroundStates,
          topology: 'ergodic',
          minDurations: undefined,
          restarts: settings.restarts ?? 1,
          onProgress: (progress) => options?.onProgress?.({ ...progress, label: null }),
        },
        scale,
      ),
    );
  const modelSegments = [...classData, ...(backgroundData ? [backgroundData] : [])].map(
    (data) => data.sequences,
  );
  const segmentCounts = modelSegments.map((data) => sum(data.weights));
  return {
    classes,
    models,
    background,
    entryProbabilities: segmentCounts.map((count) => count / sum(segmentCounts)),
    exitProbabilities: [...models, ...(background ? [background] : [])].map((model, index) =>
      estimateExitProbabilities(model, modelSegments[index], model === background ? 1 / backgroundStates : 0),
    ),
  };
}
