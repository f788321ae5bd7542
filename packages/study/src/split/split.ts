import { describeValue, type Label, MiError, range } from '@mi/core';
import { pick } from '@mi/eval';
import { type ClipInfo, getClasses } from '../data/study-data';
import {
  chooseStrategy,
  partitionIntoFolds,
  type SplitSettings,
  type SplitStrategy,
  selectHeldOut,
} from './strategy';
import { findChains, purgeNeighbors } from './timeline';

/** The clip indices of one training. */
export interface Fold {
  /** Labeled clips. */
  train: number[];
  validation: number[];
  unlabeled: number[];
}

/** The assignment of clips to the test set and the folds. */
export interface ClipSplit {
  /** The strategy of the folds. */
  strategy: SplitStrategy;
  /** Seconds around test clips in which no clip is trained on. */
  testGap: number;
  test: number[];
  /** For each test clip, the id of its cluster of correlated clips. Clusters are the units of the bootstrap. */
  testClusters: Label[];
  /** All clips that may be trained on. It has no validation clips. */
  development: Fold;
  /** Sorted by the number of classes among the validation clips, in descending order. */
  folds: Fold[];
}

const FUNCTION_NAME = 'split';
/** A bootstrap over fewer clusters than this gives too narrow an interval. */
const MIN_CLUSTER_COUNT = 8;
/** The duration of a cluster of overlapping clips, as a multiple of the clip duration. */
const CLUSTER_DURATION_FACTOR = 2;

function getExplicitTestClips(clips: readonly ClipInfo[], labeled: number[]): number[] | undefined {
  if (clips.every(({ split }) => split === undefined)) return undefined;
  const test = labeled.filter((index) => clips[index].split === 'test');
  if (test.length === 0 || test.length === labeled.length) {
    const message = `${test.length === 0 ? 'no' : 'every'} labeled clip has the split "test"; the training set and the test set must not be empty`;
    throw new MiError('INSUFFICIENT_DATA', FUNCTION_NAME, message);
  }
  const testGroups = new Set(pick(clips, test).map(({ group }) => group));
  const conflict = pick(clips, labeled).find(
    ({ group, split }) => group !== undefined && split !== 'test' && testGroups.has(group),
  );
  if (!conflict) return test;
  const message = `group ${describeValue(conflict.group)} has test clips and the training clip ${describeValue(conflict.id)}; all clips of a group must have the same split`;
  throw new MiError('INVALID_INPUT', FUNCTION_NAME, message);
}

/** Clusters are whole groups if there are enough of them, and otherwise short segments of overlapping clips. */
function findTestClusters(clips: readonly ClipInfo[], test: number[], { groupIds }: SplitStrategy): Label[] {
  const groups = pick(groupIds, test);
  if (new Set(groups).size >= MIN_CLUSTER_COUNT) return groups;
  const chainIds = findChains(clips, 0);
  return test.map((index) => {
    const { span } = clips[index];
    const segment = span ? Math.floor(span.start / (CLUSTER_DURATION_FACTOR * (span.end - span.start))) : 0;
    return `${chainIds[index]}/${segment}`;
  });
}

function createFold(clips: readonly ClipInfo[], candidates: number[], heldOut: number[], gap: number): Fold {
  const remaining = purgeNeighbors(clips, candidates, heldOut, gap);
  return {
    train: remaining.filter((index) => clips[index].label !== undefined),
    validation: heldOut,
    unlabeled: remaining.filter((index) => clips[index].label === undefined),
  };
}

function checkClassCoverage(clips: readonly ClipInfo[], { train }: Fold, foldName: string): void {
  const trainingClasses = new Set(getClasses(pick(clips, train)));
  const missingClass = getClasses(clips).find((name) => !trainingClasses.has(name));
  if (missingClass === undefined) return;
  const clipCount = clips.filter(({ label }) => label === missingClass).length;
  const remedy =
    'add clips of that class at other times and in other groups, or set "concatenated" if adjacent clips are independent trials';
  const message = `none of the ${clipCount} clips labeled ${describeValue(missingClass)} is in the training set of ${foldName}; ${remedy}`;
  throw new MiError('INSUFFICIENT_DATA', FUNCTION_NAME, message);
}

/** Returns the result of the first strategy for which the data suffices. The error of the last one is thrown. */
function tryStrategies<Result>(
  [strategy, ...fallbacks]: SplitStrategy[],
  apply: (strategy: SplitStrategy) => Result,
): Result {
  try {
    return apply(strategy);
  } catch (error) {
    const canFallBack =
      error instanceof MiError && error.code === 'INSUFFICIENT_DATA' && fallbacks.length > 0;
    if (canFallBack) return tryStrategies(fallbacks, apply);
    throw error;
  }
}

/**
 * Divides clips into a test set and cross-validation folds.
 *
 * @throws `INSUFFICIENT_DATA` if a fold has no training clip of some class; `INVALID_INPUT` if the clips' `split`
 * divides a group.
 */
export function splitClips(clips: readonly ClipInfo[], settings: SplitSettings): ClipSplit {
  const indices = range(clips.length);
  const labeled = indices.filter((index) => clips[index].label !== undefined);
  const explicitTest = getExplicitTestClips(clips, labeled);
  // An explicit test set is separated only from the clips that overlap it.
  const overlapOnly = { ...settings, concatenated: true };
  const testStrategy = chooseStrategy(clips, indices, explicitTest ? overlapOnly : settings);
  const test = explicitTest ?? selectHeldOut(clips, labeled, testStrategy, settings.testFraction);
  const candidates = indices.filter((index) => clips[index].split !== 'test');
  const development = { ...createFold(clips, candidates, test, testStrategy.gap), validation: [] };
  const trainable = [...development.train, ...development.unlabeled];

  const countClasses = (heldOut: number[]) => getClasses(pick(clips, heldOut)).length;
  const strategies = explicitTest
    ? [settings, overlapOnly].map((variant) => chooseStrategy(clips, trainable, variant))
    : [testStrategy];
  return tryStrategies(strategies, (strategy) => {
    const folds = partitionIntoFolds(clips, development.train, strategy, settings.folds)
      .sort((a, b) => countClasses(b) - countClasses(a))
      .map((validation) => createFold(clips, trainable, validation, strategy.gap));
    for (const [index, fold] of folds.entries()) checkClassCoverage(clips, fold, `fold ${index + 1}`);
    const testClusters = findTestClusters(clips, test, testStrategy);
    return { strategy, testGap: testStrategy.gap, test, testClusters, development, folds };
  });
}

/**
 * Holds out part of a teacher's training clips for validation. If `strategy` would leave a class without training
 * clips, the split is stratified.
 *
 * @param indices Labeled clips.
 * @throws `INSUFFICIENT_DATA` for fewer than 2 clips.
 */
export function splitForValidation(
  clips: readonly ClipInfo[],
  indices: number[],
  strategy: SplitStrategy,
  validationFraction: number,
): Pick<Fold, 'train' | 'validation'> {
  const splitStratified = () => {
    const validation = selectHeldOut(
      clips,
      indices,
      { ...strategy, method: 'stratified' },
      validationFraction,
    );
    return { train: [...new Set(indices).difference(new Set(validation))], validation };
  };
  try {
    const validation = selectHeldOut(clips, indices, strategy, validationFraction);
    const fold = createFold(clips, indices, validation, strategy.gap);
    checkClassCoverage(clips, fold, 'a teacher');
    return fold;
  } catch (error) {
    if (error instanceof MiError && error.code === 'INSUFFICIENT_DATA') return splitStratified();
    throw error;
  }
}
