import {
  type Array2d,
  createLabelRule,
  createSeedRule,
  describeValue,
  getDistinctLabels,
  groupIndicesByLabel,
  isList,
  type Label,
  MiError,
  type NdArray,
  Random,
  range,
  readLabels,
  readOptions,
  rowsOf,
  rule,
  toDense,
  toNdArray,
} from '@mi/core';

/** Trains a new teacher on the trials `trainIndices` and returns its outputs for the trials `heldOutIndices`. */
export type FoldFitter<Outputs> = (
  trainIndices: number[],
  heldOutIndices: number[],
  foldIndex: number,
) => Outputs | Promise<Outputs>;

/** Options of {@link crossFit} and {@link crossFitLogits}. */
export interface CrossFitOptions<Id extends Label = Label> {
  /** The number of random folds (5 by default), or the stimuli of each fold. */
  folds?: number | readonly (readonly Id[])[];
  /** Determines the random folds. */
  seed?: number;
  /** Starts all folds at once, as a job queue needs, instead of one after another. False by default. */
  concurrent?: boolean;
  /** Checked before each fold starts. */
  signal?: AbortSignal;
}

/** Returns the fold index of each trial. */
function assignFolds(functionName: string, stimuli: Label[], folds: unknown, seed: number): number[] {
  const foldByStimulus = new Map<Label, number>();
  if (Array.isArray(folds)) {
    const stimuliByFold = rule.array(rule.array(createLabelRule())).check(functionName, 'folds', folds);
    for (const [foldIndex, ids] of stimuliByFold.entries())
      for (const id of ids) foldByStimulus.set(id, foldIndex);
  } else {
    const foldCount = rule.integer({ min: 2 }).check(functionName, 'folds', folds);
    const shuffledIds = new Random(seed).toShuffled(getDistinctLabels(stimuli));
    for (const [index, id] of shuffledIds.entries()) foldByStimulus.set(id, index % foldCount);
  }
  return stimuli.map((id) => {
    const foldIndex = foldByStimulus.get(id);
    if (foldIndex !== undefined) return foldIndex;
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      `stimulus ${describeValue(id)} is in none of the folds`,
    );
  });
}

async function runFolds<Output>(
  functionName: string,
  stimuli: ArrayLike<Label>,
  fitFold: FoldFitter<ArrayLike<Output>>,
  options?: CrossFitOptions,
): Promise<Output[]> {
  const { folds, seed, concurrent, signal } = readOptions(functionName, options, {
    folds: rule.required().default(5),
    seed: createSeedRule(),
    concurrent: rule.boolean().default(false),
    signal: rule.signal().optional(),
  });
  const foldIndices = assignFolds(functionName, readLabels(functionName, 'stimuli', stimuli), folds, seed);
  const trialsByFold = [...groupIndicesByLabel(foldIndices)];
  if (trialsByFold.length < 2) {
    const message = `stimuli must span at least 2 folds, got ${trialsByFold.length}`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }

  const outputs = new Array<Output>(foldIndices.length);
  const runFold = async ([foldIndex, heldOutIndices]: [number, number[]]) => {
    signal?.throwIfAborted();
    const trainIndices = range(foldIndices.length).filter(
      (trialIndex) => foldIndices[trialIndex] !== foldIndex,
    );
    const foldOutputs = await fitFold(trainIndices, [...heldOutIndices], foldIndex);
    if (!isList(foldOutputs) || foldOutputs.length !== heldOutIndices.length) {
      const message = `the result of fold ${foldIndex} must have ${heldOutIndices.length} rows, one per held-out trial, got ${describeValue(foldOutputs)}`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    for (const [index, trialIndex] of heldOutIndices.entries())
      outputs[trialIndex] = foldOutputs[index] as Output;
  };
  if (concurrent) await Promise.all(trialsByFold.map(runFold));
  else for (const fold of trialsByFold) await runFold(fold);
  return outputs;
}

/**
 * Computes an output for every trial with a teacher that was trained on no trial of the same stimulus. On its own
 * training data, a teacher mostly reproduces the labels. Outputs must be comparable between teachers: logits are,
 * hidden features are not.
 *
 * @param stimuli The stimulus of each trial. All trials of a stimulus are in one fold.
 * @param fitFold Called once per non-empty fold. Returns one value per held-out trial.
 * @returns One value per trial, in the order of `stimuli`.
 * @throws `INSUFFICIENT_DATA` for fewer than 2 folds; `INVALID_OPTION` for a stimulus in no fold; `SHAPE_MISMATCH` for
 * a result of the wrong length.
 */
export async function crossFit<Id extends Label, Output>(
  stimuli: ArrayLike<Id>,
  fitFold: FoldFitter<ArrayLike<Output>>,
  options?: CrossFitOptions<Id>,
): Promise<Output[]> {
  rule.callback().check('crossFit', 'fitFold', fitFold);
  return runFolds('crossFit', stimuli, fitFold, options);
}

/**
 * {@link crossFit} for logits.
 *
 * @param stimuli The stimulus of each trial.
 * @param fitFold Returns [heldOutCount, classCount] logits.
 * @returns [trialCount, classCount].
 * @throws The errors of {@link crossFit}; `NON_FINITE` for a logit that is not finite.
 */
export async function crossFitLogits<Id extends Label>(
  stimuli: ArrayLike<Id>,
  fitFold: FoldFitter<Array2d>,
  options?: CrossFitOptions<Id>,
): Promise<NdArray> {
  const functionName = 'crossFitLogits';
  rule.callback().check(functionName, 'fitFold', fitFold);
  const computeRows: FoldFitter<Float64Array[]> = async (trainIndices, heldOutIndices, foldIndex) => {
    const logits = await fitFold(trainIndices, heldOutIndices, foldIndex);
    const dense = toDense(functionName, `the logits of fold ${foldIndex}`, logits, { rank: 2 });
    return rowsOf(dense).map((row) => row.slice());
  };
  const rows = await runFolds(functionName, stimuli, computeRows, options);
  const { data, shape } = toDense(functionName, 'logits', rows, { rank: 2 });
  return toNdArray(data, shape);
}
