// The sentences and tables that the terminal and the HTML report share.
import { mean, standardDeviation } from '@mi/core';
import type {
  Comparison,
  DataSummary,
  Mirroring,
  Score,
  Setting,
  StudentResult,
  StudentSettings,
  StudyPlan,
  StudyReport,
  TrainingSettings,
} from '@mi/study';
import {
  formatCount,
  formatDecimal,
  formatDuration,
  formatPercent,
  formatTable,
  type Table,
} from '../../../shell/text';

/** Names the source of the numbers in a report's titles and captions. */
export const PAPER_CITATION =
  'Table and figure numbers refer to the paper “Driver Intention Recognition for Mine Transport Vehicle Based on Cross-Modal Knowledge Distillation”.';

const SPLIT_METHODS = {
  stratified: 'stratified by class',
  grouped: 'in whole groups',
  timeBlocked: 'in blocks of time',
};

const formatPercentagePoints = (fraction: number) =>
  `${fraction > -5e-4 ? '+' : '-'}${formatDecimal(Math.abs(100 * fraction), 1)}`;

/** Formats a score with its interval, as a percentage. */
export function formatScore({ estimate, low, high }: Score): string {
  return `${formatPercent(estimate)} (${formatDecimal(100 * low, 1)} to ${formatDecimal(100 * high, 1)})`;
}

function formatGain({ gain: { estimate, low, high } }: Comparison): string {
  return `${formatPercentagePoints(estimate)} (${formatPercentagePoints(low)} to ${formatPercentagePoints(high)})`;
}

/** Formats the mean and standard deviation over folds, as a percentage. */
export function formatFoldScores(scores: number[]): string {
  return (
    formatPercent(mean(scores)) +
    (scores.length > 1 ? ` ± ${formatDecimal(100 * standardDeviation(scores), 1)}` : '')
  );
}

/** Formats a distillation method, such as "hinton, T = 2, λ = 0.5". */
export function formatSetting({ loss, temperature, imitation }: Setting): string {
  return temperature === undefined ? loss : `${loss}, T = ${temperature}, λ = ${imitation}`;
}

/** Formats a training budget, such as "1000 steps". */
export function formatBudget({ steps, epochs = 0 }: TrainingSettings): string {
  return steps === undefined ? formatCount(epochs, 'epoch') : formatCount(steps, 'step');
}

/** Describes the clips and their split. */
export function describeData({ description, simulated, clips, classes, split }: DataSummary): string {
  const { test, folds, unlabeled, unused, method } = split;
  const labeledCount = clips - test.length - unlabeled.length - unused.length;
  return [
    description?.replace(/\.?$/, '.'),
    `${clips} ${simulated ? 'simulated ' : ''}clips in ${classes.length} classes: ${test.length} for testing and ${labeledCount} for training, in ${folds.length} folds ${SPLIT_METHODS[method]}.`,
    unlabeled.length > 0 &&
      `The distilled student also trains on ${formatCount(unlabeled.length, 'unlabeled clip')}.`,
    unused.length > 0 && `That excludes ${formatCount(unused.length, 'clip')} next to the test set.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Describes whether and how training clips are flipped. */
export function describeMirroring(mirroring: Mirroring): string {
  if (!mirroring.enabled) return `Mirroring: none, because ${mirroring.reason}.`;
  const changes = [
    ...mirroring.pairs.map(([first, second]) => `swaps ${first} and ${second}`),
    ...(mirroring.negatedChannels?.length ? [`negates ${mirroring.negatedChannels.join(', ')}`] : []),
  ];
  return `Mirroring: half of the training clips are flipped, which ${changes.join('; ') || 'changes no label'}.`;
}

/** Describes the student's size, initial weights and budget, without its name. */
export function describeStudentSize(student: StudentSettings): string {
  const { width, frames, size, pretrained, motion } = student;
  const origin = pretrained ? `pretrained${pretrained === true ? '' : ` (${pretrained})`}` : 'from scratch';
  return `width ${width}, ${frames} frames of ${size} x ${size}${motion ? ' with amplified motion' : ''}, ${origin}, ${formatBudget(student)}`;
}

/** Describes the networks and the mirroring of a study. */
export function describeSetup({
  settings: { student, teacher },
  teacher: { kind },
  mirroring,
}: StudyReport): string[] {
  const teacherSetup =
    kind === 'precomputed'
      ? 'precomputed outputs'
      : `${teacher.model} on ${kind === 'eeg' ? 'EEG' : 'the signal'}, ${formatBudget(teacher)}`;
  return [
    `Student: ${student.model}, ${describeStudentSize(student)}. Teacher: ${teacherSetup}.`,
    describeMirroring(mirroring),
  ];
}

/** Lists each kind of student, with the distilled student's gain over it. */
export function listStudents({ baseline, distilled, comparison, controls }: StudyReport) {
  const students: { name: string; result: StudentResult; comparison?: Comparison }[] = [
    { name: 'Baseline', result: baseline, comparison },
    { name: 'Distilled', result: distilled },
  ];
  if (!controls) return students;
  return [
    ...students,
    { name: 'Label smoothing', result: controls.smoothed, comparison: controls.smoothed.comparison },
    { name: 'Shuffled teacher', result: controls.shuffled, comparison: controls.shuffled.comparison },
  ];
}

/** Creates the table of test scores. */
export function createResultsTable(report: StudyReport): Table {
  return {
    header: ['Student', 'Balanced accuracy', 'Accuracy', 'Gain from distillation (points)'],
    rows: listStudents(report).map(({ name, result: { test }, comparison }) => [
      name,
      formatScore(test.balancedAccuracy),
      formatScore(test.accuracy),
      comparison ? formatGain(comparison) : '',
    ]),
  };
}

function getVerdictHeadline({ comparison, controls }: StudyReport): string {
  if (comparison.verdict === 'better')
    return controls ? 'The teacher helped' : 'The distilled student beat the baseline';
  return comparison.verdict === 'worse' ? 'The teacher lowered the score' : 'No clear gain from the teacher';
}

function describeControls({
  comparison: { verdict, explainedBy },
  controls,
}: StudyReport): string | undefined {
  if (explainedBy === 'smoothed')
    return 'The distilled student beat the baseline, but not clearly label smoothing, which needs no teacher.';
  if (explainedBy === 'shuffled')
    return 'The distilled student beat the baseline, but targets shuffled within each class did as well.';
  if (verdict !== 'better') return undefined;
  if (!controls)
    return 'No controls were trained, so the teacher may not be the cause; mi distill train --controls adds them.';
  return controls.shuffled.comparison.verdict === 'better'
    ? "It also beat both controls, so each clip's own targets matter."
    : 'It also beat label smoothing, but not clearly the shuffled teacher, so the gain may come from what the teacher knows about each class.';
}

/** States whether the teacher helped, and what the evidence covers. */
export function describeVerdict(report: StudyReport): string[] {
  const { comparison, selected, data } = report;
  const { gain, pValue, minDetectableGain } = comparison;
  const winCount = gain.folds.filter((difference) => difference > 1e-9).length;
  return [
    `${getVerdictHeadline(report)}${data.simulated ? ' on these simulated clips' : ''}: ${formatGain(comparison)} points of balanced accuracy (loss: ${formatSetting(selected)}).`,
    describeControls(report),
    `The smallest detectable gain on these ${data.split.test.length} test clips is ${formatDecimal(100 * minDetectableGain, 1)} points.`,
    gain.folds.length === 1
      ? 'Each student was trained once, so the interval omits the variance between trainings; a study includes it.'
      : `The distilled student is ahead in ${winCount} of ${gain.folds.length} folds (one-sided Wilcoxon p = ${formatDecimal(pValue, 3)}).`,
  ].filter((sentence) => sentence !== undefined);
}

/** States which student is saved, and why. */
export function describeSavedStudent(report: StudyReport): string {
  const { recommended, settings } = report;
  if (report.distilled.validation.length === 0)
    return 'The saved student is the distilled student, without validation or calibration.';
  const [saved, other] =
    recommended === 'distilled' ? [report.distilled, report.baseline] : [report.baseline, report.distilled];
  const name = recommended === 'distilled' ? 'the distilled student' : 'the baseline';
  const refitScore = saved.refitTest
    ? `, with ${formatScore(saved.refitTest.balancedAccuracy)} on the test clips`
    : '';
  const refit = settings.refit ? ` It was refitted on all training clips${refitScore}.` : '';
  return `The saved student is ${name}, selected on validation clips (${formatPercent(mean(saved.validation))} against ${formatPercent(mean(other.validation))}).${refit}`;
}

/** Describes the teacher's data and score. */
export function describeTeacher({ teacher }: StudyReport): string[] {
  const { kind, trials, subjects, test, untaught, droppedTrials, agreement } = teacher;
  const source =
    kind === 'eeg'
      ? `${formatCount(trials, 'trial')} of ${formatCount(subjects, 'subject')}`
      : `data for ${formatCount(trials, 'clip')}`;
  const disputedCount = agreement.filter(({ disputed }) => disputed).length;
  return [
    `The teacher has ${source}${test ? `, and a balanced accuracy of ${formatScore(test.balancedAccuracy)} on the test clips` : ''}.`,
    untaught.length > 0 && `Training clips without teacher data: ${untaught.length}.`,
    droppedTrials > 0 &&
      `Trials dropped at a gap, a bad segment or the end of a recording: ${droppedTrials}.`,
    disputedCount > 0 && `Most subjects dispute the label of ${formatCount(disputedCount, 'clip')}.`,
  ].filter((sentence) => sentence !== false);
}

/** Formats a study's result for the terminal. */
export function formatStudy(report: StudyReport): string[] {
  return [
    describeData(report.data),
    ...describeSetup(report),
    ...describeTeacher(report),
    '',
    'On the test clips, with 95% intervals:',
    ...formatTable(createResultsTable(report)),
    '',
    ...describeVerdict(report),
    describeSavedStudent(report),
  ];
}

/** Formats a dry run for the terminal. */
export function formatPlan({ data, settings, mirroring, grid, trainings, estimate }: StudyPlan): string[] {
  return [
    describeData(data),
    `Student: ${describeStudentSize(settings.student)}.`,
    describeMirroring(mirroring),
    ...(grid.length > 0 ? [`Methods: ${grid.map(formatSetting).join('; ')}.`] : []),
    '',
    ...formatTable({
      header: ['Network', 'Trainings', 'Steps per training'],
      rows: trainings.map(({ model, runs, steps }) => [model, runs, steps]),
    }),
    '',
    `${formatCount(estimate.runs, 'training')}, about ${formatDuration(estimate.seconds)} on this machine with an empty store, plus decoding.`,
  ];
}
