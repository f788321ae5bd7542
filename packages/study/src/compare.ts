import { childSeed, MiError, readOptions, rule } from '@mi/core';
import { pick, stratifiedFolds, stratifiedSplit } from '@mi/eval';
import type { StudyData } from './data/study-data';
import { getTeacherSource } from './data/teacher-source';
import { computeTestScores, type Predictions, type TestScores } from './evaluate/scores';
import { predictTestClips } from './evaluate/students';
import { type DataSummary, summarizeData } from './evaluate/summary';
import { predictTestTrials, predictTrials } from './evaluate/teachers';
import { checkStudyData, createExperiment, type Experiment, getFoldSets } from './experiment';
import { createCommonRules, createUniqueListRule } from './options/rules';
import { resolveTeacher, type Settings, type TeacherSettings } from './options/settings';
import type { CompareOptions } from './options/types';
import { createPlan, createStudentWorkload, createTeacherWorkload, type StudyPlan } from './plan';
import type { Mirroring } from './prepare/mirroring';
import { decodeClips, loadBackboneWeights, prepareTrials } from './prepare/prepare';
import { findTrialIndices, type Trials } from './prepare/trials';
import { PAPER_STUDENT_MODELS, PAPER_TEACHER_MODELS, STUDENT_MODELS, TEACHER_MODELS } from './runs/networks';
import { type FinishedRun, type RunCounts, Runner, type RunRequest } from './runs/runner';
import { deleteBlob } from './store/blobs';
import { resolveMotion } from './students/motion';
import { attachWeights, createStudentRequest, describeStudent } from './students/requests';
import { getValidationScore } from './students/selection';
import { planTeacher, splitTrials, TEACHER_VALIDATION_FRACTION } from './teachers/plan';
import { toTeacher } from './teachers/teachers';

/** One network, trained in every fold. */
export interface ModelResult {
  model: string;
  parameters: number;
  /** The size of its file. */
  bytes: number;
  /** The balanced accuracy in each fold. Select a network by this, and not by `test`. */
  validation: number[];
  test: TestScores;
}

/** The result of {@link compareModels}, as JSON-serializable data. */
export interface CompareReport {
  format: '@mi/study/comparison';
  version: 2;
  data: DataSummary;
  settings: Settings;
  mirroring: Mirroring;
  /** The paper's Table 2. */
  video: ModelResult[];
  /** Table 3. Each clip has trials on both sides, so these scores are optimistic. No test clip is used. */
  teacherByTrial: ModelResult[];
  /** Table 4. */
  teacher: ModelResult[];
  runs: RunCounts;
}

/** One network's runs, and how to test them. */
interface TableRow {
  table: 'video' | 'teacherByTrial' | 'teacher';
  requests: RunRequest[];
  predict(runs: FinishedRun[]): Promise<Predictions[]>;
}

function designComparison(functionName: string, data: StudyData, rawOptions?: CompareOptions) {
  checkStudyData(functionName, data);
  const { models, byTrial, ...options } = readOptions(functionName, rawOptions, {
    ...createCommonRules(),
    models: createUniqueListRule(rule.oneOf([...STUDENT_MODELS, ...TEACHER_MODELS])).optional(),
    byTrial: rule.boolean().default(true),
  });
  if (typeof options.student.model === 'object' || typeof options.teacher.model === 'object') {
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      'student.model and teacher.model must not be custom networks; list built-in networks in the option models',
    );
  }
  const source = getTeacherSource(data);
  const canTrainTeachers = source !== undefined && source !== 'precomputed';
  const selectedModels = models ?? [
    ...PAPER_STUDENT_MODELS,
    ...(canTrainTeachers ? PAPER_TEACHER_MODELS : []),
  ];
  const teacherModels = TEACHER_MODELS.filter((model) => selectedModels.includes(model));
  if (teacherModels.length > 0 && !canTrainTeachers) {
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `${teacherModels[0]} requires recordings, a signal or features`,
    );
  }
  // Only some of the networks have pretrained weights, so by default all start from scratch.
  const context = { functionName, source, usesTeacherFeatures: false, isPretrainedByDefault: false };
  const experiment = createExperiment(data, options, context, new Set());
  const students = STUDENT_MODELS.filter((model) => selectedModels.includes(model));
  const teachers = teacherModels.map((model) => resolveTeacher(options, context, model));
  experiment.settings.teacher = teachers[0] ?? experiment.settings.teacher;
  const splitsByTrial = byTrial && source === 'eeg';
  const foldCount = experiment.split.folds.length;
  const workloads = [
    ...students.map((model) => createStudentWorkload(experiment, foldCount, model)),
    ...teachers.map((teacher) =>
      createTeacherWorkload(experiment, teacher, foldCount * (splitsByTrial ? 2 : 1)),
    ),
  ];
  return { options, experiment, students, teachers, splitsByTrial, workloads };
}

async function createVideoRows(
  experiment: Experiment,
  models: string[],
  weights?: Uint8Array,
): Promise<TableRow[]> {
  const checkedNetworks = await Array.fromAsync(models, (model) =>
    attachWeights(experiment, describeStudent(experiment, model), weights),
  );
  const clipKeys = models.length > 0 ? await decodeClips(experiment) : [];
  const networks = await Array.fromAsync(checkedNetworks, (network) =>
    resolveMotion(experiment, network, clipKeys),
  );
  return networks.map((network) => ({
    table: 'video',
    requests: getFoldSets(experiment).map((set) =>
      createStudentRequest(experiment, { network, clipKeys }, network.model, set),
    ),
    predict: (runs) => predictTestClips(experiment, clipKeys, runs),
  }));
}

async function createByClipRows(
  experiment: Experiment,
  trials: Trials,
  teachers: TeacherSettings[],
): Promise<TableRow[]> {
  if (findTrialIndices(trials, experiment.split.test).length === 0) {
    throw new MiError(
      'INSUFFICIENT_DATA',
      experiment.functionName,
      'no test clip has a trial, so teachers cannot be compared',
    );
  }
  const plans = await Array.fromAsync(getFoldSets(experiment), (set) =>
    planTeacher(experiment, trials, splitTrials(experiment, trials, set, false), set),
  );
  return teachers.map((teacher) => ({
    table: 'teacher',
    requests: plans.map((plan) => plan.createRequest(teacher)),
    predict: (runs) =>
      Array.fromAsync(runs, (run, fold) =>
        predictTestTrials(experiment, trials, toTeacher(experiment, plans[fold], run)),
      ),
  }));
}

async function createByTrialRows(
  experiment: Experiment,
  trials: Trials,
  teachers: TeacherSettings[],
): Promise<TableRow[]> {
  const { labels, split, settings } = experiment;
  const trialIndices = findTrialIndices(trials, split.development.train);
  const getLabels = (indices: number[]) => pick(labels, pick(trials.clipIndices, indices));
  const seed = childSeed(settings.seed, 'trials');
  const folds = stratifiedFolds(getLabels(trialIndices), { folds: split.folds.length, seed });
  const plans = await Array.fromAsync(getFoldSets(experiment), (set, fold) => {
    const outerTrain = pick(trialIndices, folds[fold].train);
    const inner = stratifiedSplit(getLabels(outerTrain), { testFraction: TEACHER_VALIDATION_FRACTION, seed });
    return planTeacher(
      experiment,
      trials,
      { train: pick(outerTrain, inner.train), validation: pick(outerTrain, inner.test) },
      set,
    );
  });
  return teachers.map((teacher) => ({
    table: 'teacherByTrial',
    requests: plans.map((plan) => plan.createRequest(teacher)),
    predict: (runs) =>
      Array.fromAsync(runs, (run, fold) =>
        predictTrials(
          experiment,
          trials,
          toTeacher(experiment, plans[fold], run),
          pick(trialIndices, folds[fold].test),
        ),
      ),
  }));
}

/**
 * Cross-validates networks on labels only, with the folds and the test set of `runStudy`.
 *
 * @param data From `studyData` or `readManifest`.
 * @returns The scores of each network.
 * @throws The errors of `trainStudent`.
 */
export async function compareModels(data: StudyData, options?: CompareOptions): Promise<CompareReport> {
  const design = designComparison('compareModels', data, options);
  const { experiment, students, teachers, splitsByTrial } = design;
  const rows = await createVideoRows(
    experiment,
    students,
    await loadBackboneWeights(experiment, design.options),
  );
  for (const teacherGroup of Map.groupBy(teachers, ({ input }) => input).values()) {
    const trials = await prepareTrials(experiment, teacherGroup[0]);
    rows.push(...(await createByClipRows(experiment, trials, teacherGroup)));
    if (splitsByTrial) rows.push(...(await createByTrialRows(experiment, trials, teacherGroup)));
  }

  const runner = new Runner(experiment, design.workloads);
  if (experiment.queue) await runner.run(rows.flatMap(({ requests }) => requests));
  const tables: Record<TableRow['table'], ModelResult[]> = { video: [], teacherByTrial: [], teacher: [] };
  for (const { table, requests, predict } of rows) {
    const runs = await runner.run(requests);
    tables[table].push({
      model: runs[0].run.network.model,
      parameters: runs[0].result.parameters,
      bytes: runs[0].result.modelBytes,
      validation: runs.map(getValidationScore),
      test: computeTestScores(experiment.classes, await predict(runs)),
    });
    // A temporary store would otherwise hold the models of all networks in memory.
    if (!design.options.store)
      for (const { result } of runs) await deleteBlob(experiment.store, result.model);
  }
  const { settings, mirroring } = experiment;
  const envelope = { format: '@mi/study/comparison', version: 2 } as const;
  return {
    ...envelope,
    data: summarizeData(experiment),
    settings,
    mirroring,
    ...tables,
    runs: runner.counts,
  };
}

/**
 * A dry run of {@link compareModels}. It decodes, downloads and stores nothing.
 *
 * @returns The split, the settings, the trainings and their estimated time on the active backend.
 */
export async function planComparison(data: StudyData, options?: CompareOptions): Promise<StudyPlan> {
  const { experiment, workloads } = designComparison('planComparison', data, options);
  return createPlan(experiment, workloads, []);
}
