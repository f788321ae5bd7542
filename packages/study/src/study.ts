import { MiError, readOptions } from '@mi/core';
import type { StudyData } from './data/study-data';
import { getTeacherSource } from './data/teacher-source';
import type { StudyResult } from './evaluate/result';
import { evaluateStudents, exportStudent, selectStudent } from './evaluate/students';
import { summarizeData } from './evaluate/summary';
import { evaluateTeachers } from './evaluate/teachers';
import { checkStudyData, createExperiment, ensureVersion } from './experiment';
import { createGrid } from './options/grid';
import { studyPresets } from './options/presets';
import { type CheckedStudyOptions, createStudyRules, createTrainRules } from './options/rules';
import type { StudyOptions, TrainOptions } from './options/types';
import { createPlan, createStudentWorkload, createTeacherWorkload, type StudyPlan } from './plan';
import { decodeClips, loadBackboneWeights, prepareTrials } from './prepare/prepare';
import { Runner } from './runs/runner';
import { resolveMotion } from './students/motion';
import { attachWeights, describeStudent } from './students/requests';
import {
  countStudentRuns,
  getStudentSets,
  isRefitScored,
  type Protocol,
  trainStudents,
} from './students/students';
import { computeHeldOutLogits } from './targets/logits';
import { computeTargets } from './targets/targets';
import { type Teacher, trainTeachers } from './teachers/teachers';

function designStudy(
  functionName: string,
  data: StudyData,
  options: CheckedStudyOptions,
  folds: Protocol['folds'],
) {
  checkStudyData(functionName, data);
  const grid = createGrid(functionName, data, options, folds === 'all');
  for (const [name, loss] of grid.customLosses) grid.customLosses.set(name, ensureVersion(loss));
  const source = getTeacherSource(data);
  const context = {
    functionName,
    source,
    usesTeacherFeatures: grid.targets.has('features'),
    isPretrainedByDefault: true,
  };
  const experiment = createExperiment(data, options, context, grid.targets);
  const { halving, controls, refit = studyPresets[options.preset].refit } = options;
  if (folds === 'none' && !refit) {
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      'validation: false requires refit: true, because otherwise no student is trained',
    );
  }
  const protocol: Protocol = { grid, folds, halving, controls, refit };
  const teacherCount = experiment.split.folds.length + Number(refit);
  const workloads = [
    ...(source === 'precomputed'
      ? []
      : [createTeacherWorkload(experiment, experiment.settings.teacher, teacherCount)]),
    createStudentWorkload(experiment, countStudentRuns(experiment, protocol)),
  ];
  return { options, experiment, protocol, workloads };
}

type StudyDesign = ReturnType<typeof designStudy>;

function designSearch(functionName: string, data: StudyData, options?: StudyOptions): StudyDesign {
  return designStudy(functionName, data, readOptions(functionName, options, createStudyRules()), 'all');
}

function designTraining(functionName: string, data: StudyData, options?: TrainOptions): StudyDesign {
  const { temperature, imitation, validation, ...common } = readOptions(
    functionName,
    options,
    createTrainRules(),
  );
  const gridOptions = {
    losses: undefined,
    temperatures: temperature === undefined ? undefined : [temperature],
    imitations: imitation === undefined ? undefined : [imitation],
    halving: false,
  };
  return designStudy(functionName, data, { ...common, ...gridOptions }, validation ? 'first' : 'none');
}

/** The pipeline after the split: prepare, train teachers, compute targets, train students, evaluate. */
async function trainAndEvaluate({
  options,
  experiment,
  protocol,
  workloads,
}: StudyDesign): Promise<StudyResult> {
  const { consensus } = options;
  const { halving, controls, refit } = protocol;
  const runner = new Runner(experiment, workloads);

  const weights = await loadBackboneWeights(experiment, options);
  const checkedNetwork = await attachWeights(experiment, describeStudent(experiment), weights);
  const clipKeys = await decodeClips(experiment);
  const network = await resolveMotion(experiment, checkedNetwork, clipKeys);
  const student = { ...experiment.settings.student, motion: network.video?.motion };
  const trials = await prepareTrials(experiment, experiment.settings.teacher);

  const teachers = await trainTeachers(experiment, trials, runner, refit);

  const heldOutLogits = await computeHeldOutLogits(experiment, trials, teachers);
  const targetContext = { trials, heldOutLogits, consensus, targetNames: protocol.grid.targets };
  const targets = await Array.fromAsync(
    Object.values(getStudentSets(experiment, protocol)).flat(),
    async (set) =>
      [
        set.id,
        await computeTargets(experiment, targetContext, teachers.get(set.id) as Teacher, set),
      ] as const,
  );

  const students = await trainStudents(experiment, { network, clipKeys }, protocol, new Map(targets), runner);
  const recommended = selectStudent(students);
  const models = {
    distilled: await exportStudent(experiment, students.distilled, students.selected),
    baseline: await exportStudent(experiment, students.baseline),
  };

  return {
    report: {
      format: '@mi/study/report',
      version: 2,
      data: summarizeData(experiment),
      settings: { ...experiment.settings, student, consensus, halving, controls, refit },
      mirroring: experiment.mirroring,
      teacher: await evaluateTeachers(experiment, trials, teachers, heldOutLogits, isRefitScored(protocol)),
      grid: students.grid,
      selected: students.selected,
      ...(await evaluateStudents(experiment, clipKeys, students, isRefitScored(protocol))),
      recommended,
      numericalTier: runner.numericalTier,
      runs: runner.counts,
    },
    models: { student: models[recommended], ...models },
  };
}

/**
 * Trains a distilled student and a baseline with one method. Both are validated on the first fold of {@link runStudy},
 * refitted on all training clips, and compared on the test clips.
 *
 * @param data From `studyData` or `readManifest`.
 * @returns The report and the models.
 * @throws `INVALID_OPTION` or `UNKNOWN_OPTION`; `INSUFFICIENT_DATA` without teacher data, or if a fold lacks a class;
 * `UNAVAILABLE` if the pretrained weights cannot be loaded; `WORKER_FAILED` for a queued run that fails.
 */
export async function trainStudent(data: StudyData, options?: TrainOptions): Promise<StudyResult> {
  return trainAndEvaluate(designTraining('trainStudent', data, options));
}

/**
 * Cross-validates every loss, T and lambda, selects the best on validation clips, and compares it with the baseline
 * and two controls on the test clips.
 *
 * @param data From `studyData` or `readManifest`.
 * @returns The report and the models.
 * @throws The errors of {@link trainStudent}.
 */
export async function runStudy(data: StudyData, options?: StudyOptions): Promise<StudyResult> {
  return trainAndEvaluate(designSearch('runStudy', data, options));
}

/**
 * A dry run of {@link trainStudent}. It decodes, downloads and stores nothing.
 *
 * @returns The split, the settings, the trainings and their estimated time on the active backend.
 */
export async function planTraining(data: StudyData, options?: TrainOptions): Promise<StudyPlan> {
  const { experiment, workloads, protocol } = designTraining('planTraining', data, options);
  return createPlan(experiment, workloads, protocol.grid.settings);
}

/**
 * A dry run of {@link runStudy}. It decodes, downloads and stores nothing.
 *
 * @returns The split, the settings, the trainings and their estimated time on the active backend.
 */
export async function planStudy(data: StudyData, options?: StudyOptions): Promise<StudyPlan> {
  const { experiment, workloads, protocol } = designSearch('planStudy', data, options);
  return createPlan(experiment, workloads, protocol.grid.settings);
}
