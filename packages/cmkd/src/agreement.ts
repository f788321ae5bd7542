import { argMax, describeValue, type Label, MiError, rule } from '@mi/core';
import { averageBySubject, averageRows, readVotes, type TeacherOutputs } from './votes';

/** The subjects' votes on one stimulus. */
export interface Agreement {
  /** The number of subjects that voted for each class. */
  votes: number[];
  /** The index of the class with the most votes. The higher mean logit breaks a tie. */
  majority: number;
  /** The fraction of subjects that voted for it. */
  agreement: number;
}

/**
 * Counts the subjects' votes on each stimulus. A large majority against a clip's label suggests a labeling error.
 *
 * @param outputs The teacher's logits, with each trial's stimulus and optionally its subject.
 * @returns The votes on each stimulus that has a trial.
 * @throws `SHAPE_MISMATCH`, `NON_FINITE` or `INVALID_INPUT` for invalid outputs.
 */
export function subjectAgreement<Id extends Label>(outputs: TeacherOutputs<Id>): Map<Id, Agreement> {
  const agreements = new Map<Id, Agreement>();
  for (const [stimulus, votes] of readVotes('subjectAgreement', outputs)) {
    const subjectLogits = averageBySubject(votes);
    const voteCounts = Array.from(subjectLogits[0], () => 0);
    for (const logits of subjectLogits) voteCounts[argMax(logits)]++;
    const maxVoteCount = Math.max(...voteCounts);
    const majority = argMax(
      averageRows(subjectLogits).map((logit, index) =>
        voteCounts[index] === maxVoteCount ? logit : -Infinity,
      ),
    );
    agreements.set(stimulus, { votes: voteCounts, majority, agreement: maxVoteCount / votes.length });
  }
  return agreements;
}

/**
 * Computes each subject's consensus weight: the log odds of a correct vote minus those of a random vote, and 0 at or
 * below chance. This weighting is optimal for independent voters whose errors are uniform over the classes.
 *
 * @param outputs The teacher's logits, with each trial's stimulus and subject.
 * @param labels The class index of each training stimulus. Trials of other stimuli are ignored.
 * @returns A non-negative weight per subject, for the `reliability` option.
 * @throws `INSUFFICIENT_DATA` if no stimulus has a label; `SHAPE_MISMATCH`, `NON_FINITE` or `INVALID_INPUT`.
 */
export function subjectReliability<Id extends Label>(
  outputs: Required<TeacherOutputs<Id>>,
  labels: ReadonlyMap<Id, number>,
): Map<Label, number> {
  const functionName = 'subjectReliability';
  const votesByStimulus = readVotes(functionName, outputs);
  rule.required().check(functionName, 'subjects', outputs.subjects);
  rule.predicate('a Map', (value) => value instanceof Map).check(functionName, 'labels', labels);
  if (votesByStimulus.size > 0 && !votesByStimulus.keys().some((stimulus) => labels.has(stimulus))) {
    const message = 'labels has no key in outputs.stimuli; use the same stimulus ids in both';
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }

  const countsBySubject = new Map<Label, { correct: number; incorrect: number }>();
  let classCount = 0;
  for (const [stimulus, votes] of votesByStimulus) {
    classCount = votes[0].trials[0].length;
    const label = rule
      .integer({ min: 0, below: classCount })
      .optional()
      .check(functionName, `the label of stimulus ${describeValue(stimulus)}`, labels.get(stimulus));
    for (const { subject, trials } of votes) {
      // Laplace smoothing keeps the weight finite, and near 0 for a subject with few votes.
      const counts = countsBySubject.get(subject) ?? { correct: 1, incorrect: classCount - 1 };
      if (label !== undefined) counts[argMax(averageRows(trials)) === label ? 'correct' : 'incorrect']++;
      countsBySubject.set(subject, counts);
    }
  }
  return new Map(
    Array.from(countsBySubject, ([subject, { correct, incorrect }]) => [
      subject,
      Math.max(0, Math.log(((classCount - 1) * correct) / incorrect)),
    ]),
  );
}
