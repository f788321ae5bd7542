import { Classifier, type EpochReport } from '@mi/models';
import type { Experiment } from '../experiment';
import type { Setting } from '../options/grid';
import { predictStoredLogits } from '../runs/predict';
import type { FinishedRun } from '../runs/runner';
import { getBlob } from '../store/blobs';
import { getClipExamples } from '../students/requests';
import { getValidationScore, rankByValidation } from '../students/selection';
import type { StudentRuns, TrainedStudents } from '../students/students';
import { averageTemperatures } from '../teachers/teachers';
import {
  applyControls,
  type Comparison,
  comparePredictions,
  computeTestScores,
  type Predictions,
  type TestScores,
} from './scores';

/** The scores of one kind of student. */
export interface StudentResult {
  /** The balanced accuracy on each fold's validation clips. */
  validation: number[];
  /** Of the folds' models in `runStudy`. In `trainStudent`, of the returned model. */
  test: TestScores;
  /** The test scores of the returned model, if `runStudy` refitted it. */
  refitTest?: TestScores;
  /** The training curve of each fold, or of the refit if there is no fold. */
  histories: EpochReport[][];
}

/** The scores of a control. */
export interface ControlResult extends StudentResult {
  /** The distilled student against this control. */
  comparison: Comparison;
}

/** The students' scores. */
export interface StudentEvaluation {
  baseline: StudentResult;
  distilled: StudentResult;
  /** The distilled student against the baseline. Its verdict accounts for the controls, if they were trained. */
  comparison: Comparison;
  controls?: { smoothed: ControlResult; shuffled: ControlResult };
}

/** A refit has no validation clips, so it takes the temperature of its folds. */
function calibrateRefit({ folds, refit }: StudentRuns): FinishedRun | undefined {
  if (!refit || folds.length === 0) return refit;
  const temperature = averageTemperatures(folds.map(({ result }) => result));
  return { ...refit, result: { ...refit.result, temperature } };
}

/** Runs each model on the test clips. */
export function predictTestClips(
  experiment: Experiment,
  clipKeys: string[],
  runs: FinishedRun[],
): Promise<Predictions[]> {
  const { split, onProgress } = experiment;
  const examples = getClipExamples(experiment, clipKeys, split.test);
  return Array.fromAsync(runs, async ({ name, run, result }, index) => {
    onProgress?.({ stage: 'test', done: index, total: runs.length, detail: name });
    const logits = await predictStoredLogits(experiment, { network: run.network, result }, examples);
    const { temperature, priors } = result;
    return { labels: examples.labels, clusters: split.testClusters, logits, temperature, priors };
  });
}

/**
 * Scores the students on the test clips, and compares them.
 *
 * @param isRefitScored Whether the refits are compared, and not the folds' models.
 */
export async function evaluateStudents(
  experiment: Experiment,
  clipKeys: string[],
  students: TrainedStudents,
  isRefitScored: boolean,
): Promise<StudentEvaluation> {
  const evaluateKind = async (runs: StudentRuns): Promise<[StudentResult, Predictions[]]> => {
    const refit = calibrateRefit(runs);
    const refitPredictions = refit && (await predictTestClips(experiment, clipKeys, [refit]));
    const predictions =
      (isRefitScored && refitPredictions) || (await predictTestClips(experiment, clipKeys, runs.folds));
    const result = {
      validation: runs.folds.map(getValidationScore),
      test: computeTestScores(experiment.classes, predictions),
      refitTest:
        refitPredictions && !isRefitScored
          ? computeTestScores(experiment.classes, refitPredictions)
          : undefined,
      histories: (runs.folds.length === 0 && refit ? [refit] : runs.folds).map(
        ({ result }) => result.history,
      ),
    };
    return [result, predictions];
  };
  const [baseline, baselinePredictions] = await evaluateKind(students.baseline);
  const [distilled, distilledPredictions] = await evaluateKind(students.distilled);
  const comparison = comparePredictions(distilledPredictions, baselinePredictions);
  if (!students.controls) return { baseline, distilled, comparison };

  const [smoothed, shuffled] = await Array.fromAsync(
    [students.controls.smoothed, students.controls.shuffled],
    async (runs) => {
      const [result, predictions] = await evaluateKind(runs);
      return { ...result, comparison: comparePredictions(distilledPredictions, predictions) };
    },
  );
  return {
    baseline,
    distilled,
    comparison: applyControls(comparison, { smoothed: smoothed.comparison, shuffled: shuffled.comparison }),
    controls: { smoothed, shuffled },
  };
}

/** Returns the kind of student that is better on validation clips, or `'distilled'` if there are none. */
export function selectStudent({ baseline, distilled }: TrainedStudents): 'baseline' | 'distilled' {
  if (distilled.folds.length === 0) return 'distilled';
  const candidates = [
    { kind: 'distilled' as const, runs: distilled.folds },
    { kind: 'baseline' as const, runs: baseline.folds },
  ];
  return rankByValidation(candidates)[0].kind;
}

/**
 * Serializes the refit or, without one, the fold's model that is best on its validation clips.
 *
 * @param distillation The setting to record in the model's metadata.
 */
export async function exportStudent(
  { store, data, settings }: Experiment,
  runs: StudentRuns,
  distillation?: Setting,
): Promise<Uint8Array> {
  const { result } =
    calibrateRefit(runs) ?? rankByValidation(runs.folds.map((run) => ({ runs: [run] })))[0].runs[0];
  using stored = Classifier.fromBytes(await getBlob(store, result.model));
  const { network, classes, preprocessor } = stored;
  const { temperature, priors } = result;
  const metadata = JSON.parse(
    JSON.stringify({ simulated: data.simulated, student: settings.student, distillation }),
  );
  return await new Classifier({ network, classes, preprocessor, temperature, priors, metadata }).toBytes();
}
