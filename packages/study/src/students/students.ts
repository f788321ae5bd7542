import { type Experiment, getFoldSets, getRefitSet, type TrainingSet } from '../experiment';
import { formatSetting, type Grid, type Setting } from '../options/grid';
import type { FinishedRun, Runner } from '../runs/runner';
import { deleteBlob } from '../store/blobs';
import { createDistilledTask, createShuffledTask, createSmoothedTask } from '../targets/distillation';
import type { Targets } from '../targets/targets';
import { createStudentRequest, type StudentContext } from './requests';
import { countSearchRuns, type GridCell, searchGrid } from './selection';

/** Which students a study trains. */
export interface Protocol {
  grid: Grid;
  /** The folds that students are trained in. */
  folds: 'all' | 'first' | 'none';
  halving: boolean;
  controls: boolean;
  refit: boolean;
}

/** The runs of one kind of student. */
export interface StudentRuns {
  folds: FinishedRun[];
  refit?: FinishedRun;
}

/** All students that are evaluated. */
export interface TrainedStudents {
  grid: GridCell[];
  selected: Setting;
  baseline: StudentRuns;
  distilled: StudentRuns;
  controls?: { smoothed: StudentRuns; shuffled: StudentRuns };
}

const CONTROL_COUNT = 2;

/** Returns the training sets of the students: the folds, then the refit if there is one. */
export function getStudentSets(experiment: Experiment, protocol: Protocol) {
  const folds = getFoldSets(experiment).slice(0, { all: undefined, first: 1, none: 0 }[protocol.folds]);
  return { folds, refit: protocol.refit ? [getRefitSet(experiment)] : [] };
}

/** Returns whether the refit, and not the folds, is scored against the baseline and the controls. */
export function isRefitScored({ folds, refit }: Protocol): boolean {
  return refit && folds !== 'all';
}

/** Returns the number of runs of {@link trainStudents}. */
export function countStudentRuns(experiment: Experiment, protocol: Protocol): number {
  const { folds, refit } = getStudentSets(experiment, protocol);
  const searchCount = countSearchRuns(protocol.grid.settings.length, folds.length, protocol.halving);
  const controlSets = isRefitScored(protocol) ? refit : folds;
  return (
    folds.length +
    searchCount +
    2 * refit.length +
    (protocol.controls ? CONTROL_COUNT * controlSets.length : 0)
  );
}

/**
 * Selects a setting on validation clips, and trains the baseline, the refits and the controls. No test clip is read.
 *
 * @param targetsBySet The targets of each training set, by its id.
 */
export async function trainStudents(
  experiment: Experiment,
  context: StudentContext,
  protocol: Protocol,
  targetsBySet: ReadonlyMap<TrainingSet['id'], Targets>,
  runner: Runner,
): Promise<TrainedStudents> {
  const { folds, refit } = getStudentSets(experiment, protocol);
  const getTargets = ({ id }: TrainingSet) => targetsBySet.get(id) as Targets;
  const createTask = (set: TrainingSet, setting: Setting) =>
    createDistilledTask(set, getTargets(set), setting, protocol.grid.customLosses);
  const createDistilledRequest = (set: TrainingSet, setting: Setting) =>
    createStudentRequest(experiment, context, formatSetting(setting), set, createTask(set, setting));

  const { grid, best } = await searchGrid(protocol.grid.settings, {
    foldCount: folds.length,
    halving: protocol.halving,
    isConcurrent: experiment.queue !== undefined,
    train: (tasks) =>
      runner.run(
        tasks.map(({ setting, fold }) => createDistilledRequest(folds[fold], setting)),
        false,
      ),
    // A run's validation scores stay in the store. Its model is trained again if another study selects it.
    onEliminated: async (runs) =>
      void (await Promise.all(runs.map(({ result }) => deleteBlob(experiment.store, result.model)))),
  });
  const selected = best.setting;

  const sets = [...folds, ...refit];
  const controlSets = protocol.controls ? (isRefitScored(protocol) ? refit : folds) : [];
  const requestsByKind = [
    sets.map((set) => createStudentRequest(experiment, context, 'baseline', set)),
    sets.map((set) => createDistilledRequest(set, selected)),
    controlSets.map((set) =>
      createStudentRequest(
        experiment,
        context,
        'smoothed',
        set,
        createSmoothedTask(experiment, set, getTargets(set), selected),
      ),
    ),
    controlSets.map((set) =>
      createStudentRequest(
        experiment,
        context,
        'shuffled',
        set,
        createShuffledTask(experiment, set, getTargets(set), createTask(set, selected)),
      ),
    ),
  ];
  const runs = await runner.run(requestsByKind.flat());
  const [baseline, distilled, smoothed, shuffled] = requestsByKind.map(({ length }): StudentRuns => {
    const kindRuns = runs.splice(0, length);
    return {
      folds: kindRuns.filter(({ run }) => run.validation),
      refit: kindRuns.find(({ run }) => !run.validation),
    };
  });
  return {
    grid,
    selected,
    baseline,
    distilled,
    controls: protocol.controls ? { smoothed, shuffled } : undefined,
  };
}
