import { subjectAgreement } from '@mi/cmkd';
import { type Label, mean } from '@mi/core';
import { pick } from '@mi/eval';
import type { TeacherSource } from '../data/teacher-source';
import { type Experiment, getClipIds, getFoldSets, getRefitSet } from '../experiment';
import { findTrialIndices, type Trials } from '../prepare/trials';
import { type LogitsByTrial, toTeacherOutputs } from '../targets/logits';
import type { Teacher, Teachers } from '../teachers/teachers';
import { computeTestScores, type Predictions, type TestScores } from './scores';

/** The subjects' votes on one clip, from teachers that were not trained on it. */
export interface ClipAgreement {
  id: string;
  label: string;
  /** The number of subjects per class. */
  votes: number[];
  majority: string;
  /** The fraction of subjects that voted for `majority`. */
  agreement: number;
  /** Whether at least three subjects, and more than half, voted for one class other than the label. */
  disputed: boolean;
}

/** The teachers' data and scores. */
export interface TeacherResult {
  /** `'signal'` includes per-clip features. */
  kind: 'eeg' | 'signal' | 'precomputed';
  subjects: number;
  trials: number;
  /** The number of marked trials that are not entirely within their recording. */
  droppedTrials: number;
  /** The scores of the tested students' teachers on single trials of the test clips, if there are any. */
  test?: TestScores;
  /** The ids of the training clips that have no trial. Labeled ones were trained on their labels only. */
  untaught: string[];
  agreement: ClipAgreement[];
}

const MIN_DISPUTING_SUBJECTS = 3;

const toTeacherKind = (source: TeacherSource) => (source === 'features' ? 'signal' : source);

/** Runs a teacher on trials. Trials of one `clusterByClip` value are resampled together. */
export async function predictTrials(
  { labels }: Experiment,
  trials: Trials,
  teacher: Teacher,
  trialIndices: number[],
  clusterByClip?: ReadonlyMap<number, Label>,
): Promise<Predictions> {
  const clipIndices = pick(trials.clipIndices, trialIndices);
  return {
    labels: pick(labels, clipIndices),
    clusters: clipIndices.map((clip) => clusterByClip?.get(clip) ?? clip),
    logits: (await teacher.predictLogits?.(trialIndices)) ?? [],
    temperature: teacher.temperature,
  };
}

/** Runs a teacher on the trials of the test clips. */
export function predictTestTrials(
  experiment: Experiment,
  trials: Trials,
  teacher: Teacher,
): Promise<Predictions> {
  const { test, testClusters } = experiment.split;
  const clusterByClip = new Map(test.map((clip, index) => [clip, testClusters[index]]));
  return predictTrials(experiment, trials, teacher, findTrialIndices(trials, test), clusterByClip);
}

function computeAgreement(
  { data, classes, labels }: Experiment,
  trials: Trials,
  logits: LogitsByTrial,
): ClipAgreement[] {
  if (logits.size === 0) return [];
  const agreementByClip = subjectAgreement(toTeacherOutputs(trials, logits, [...logits.keys()]));
  return Array.from(agreementByClip, ([clip, { votes, majority, agreement }]) => ({
    id: data.clips[clip].id,
    label: classes[labels[clip]],
    votes,
    majority: classes[majority],
    agreement,
    disputed: majority !== labels[clip] && agreement > 0.5 && votes[majority] >= MIN_DISPUTING_SUBJECTS,
  }));
}

/**
 * Scores the teachers on the test clips, and counts the subjects' votes on every labeled clip.
 *
 * @param isRefitScored Whether the refit's teacher is scored, and not the folds' teachers.
 */
export async function evaluateTeachers(
  experiment: Experiment,
  trials: Trials,
  teachers: Teachers,
  heldOutLogits: LogitsByTrial,
  isRefitScored: boolean,
): Promise<TeacherResult> {
  const { classes, split } = experiment;
  const scoredSets = isRefitScored ? [getRefitSet(experiment)] : getFoldSets(experiment);
  const predictions = await Array.fromAsync(scoredSets, ({ id }) =>
    predictTestTrials(experiment, trials, teachers.get(id) as Teacher),
  );
  const testTrials = findTrialIndices(trials, split.test);
  // Test logits are averaged over folds.
  const testLogits = predictions[0].logits.map((row, index): [number, number[]] => [
    testTrials[index],
    row.map((_, classIndex) =>
      mean(predictions.map(({ logits, temperature }) => logits[index][classIndex] / temperature)),
    ),
  ]);
  const coveredClips = new Set(trials.clipIndices);
  const { train, unlabeled } = split.development;
  return {
    kind: toTeacherKind(trials.source),
    subjects: new Set(trials.subjects).size,
    trials: trials.clipIndices.length,
    droppedTrials: trials.droppedCount,
    test: testLogits.length > 0 ? computeTestScores(classes, predictions) : undefined,
    untaught: getClipIds(
      experiment,
      [...train, ...unlabeled].filter((clip) => !coveredClips.has(clip)),
    ),
    agreement: computeAgreement(experiment, trials, new Map([...heldOutLogits, ...testLogits])),
  };
}
