// The cost of a study, computed without decoding video or cleaning EEG.
import { PAPER_BANDS } from '@mi/eeg-dsp';
import { SIGNAL_STEP_COUNT } from './data/signal';
import { getTeacherSource } from './data/teacher-source';
import { type DataSummary, summarizeData } from './evaluate/summary';
import type { Experiment } from './experiment';
import type { Setting } from './options/grid';
import { type Settings, type TeacherSettings, toTraining } from './options/settings';
import { SIGNAL_PHASE_COUNT } from './prepare/clip-trials';
import { RAW_SAMPLE_RATE } from './prepare/eeg-windows';
import type { Mirroring } from './prepare/mirroring';
import { findTrialIndices } from './prepare/trials';
import { type Estimate, estimateTime, type Workload } from './runs/estimate';
import { countSteps } from './runs/run';
import { describeStudent } from './students/requests';

/** What a study would do. */
export interface StudyPlan {
  data: DataSummary;
  settings: Settings;
  mirroring: Mirroring;
  /** The distillation methods; empty for `compareModels`. */
  grid: Setting[];
  /** One entry per network. `steps` is per run, on the first fold. */
  trainings: { model: string; runs: number; steps: number }[];
  /** The training time with an empty store. */
  estimate: Estimate;
}

/** FBCSP's default number of spatial filters per band and class. */
const FBCSP_FILTER_COUNT = 6;

/** Approximates the shape of a teacher's examples. */
function estimateInputShape({ data, classes }: Experiment, { input, windows }: TeacherSettings): number[] {
  const source = getTeacherSource(data);
  if (source === 'features') return [data.clips.find(({ features }) => features)?.features?.length ?? 1];
  if (source === 'signal') {
    const channelCount = data.signalChannels?.length ?? 1;
    return input === 'vector'
      ? [SIGNAL_STEP_COUNT * channelCount]
      : [SIGNAL_STEP_COUNT / SIGNAL_PHASE_COUNT, channelCount];
  }
  const featureCount = PAPER_BANDS.length * FBCSP_FILTER_COUNT * classes.length;
  if (input !== 'raw') return input === 'vector' ? [featureCount] : [windows, featureCount];
  const { channels, sampleRate } = data.recordings[0];
  const duration = (data.clipDuration - data.skip) / (windows > 1 ? 2 : 1);
  return [channels.length, Math.floor(duration * Math.min(sampleRate, RAW_SAMPLE_RATE))];
}

/** Describes `runCount` trainings of a teacher. */
export function createTeacherWorkload(
  experiment: Experiment,
  teacher: TeacherSettings,
  runCount: number,
): Workload {
  const { data, classes, split, customTeacher } = experiment;
  const { train } = split.folds[0];
  const clipIndices = data.recordings.flatMap(({ trials }) => trials.map(({ clip }) => clip));
  const exampleCount =
    data.recordings.length > 0 ? findTrialIndices({ clipIndices }, train).length : train.length;
  const { model, width, batchSize } = teacher;
  return {
    network: { model, width, classes, inputShape: estimateInputShape(experiment, teacher) },
    custom: customTeacher,
    batchSize,
    stepCount: countSteps(toTraining(teacher, exampleCount), exampleCount),
    runCount,
  };
}

/** Describes `runCount` trainings of a student, by default the one that the settings name. */
export function createStudentWorkload(experiment: Experiment, runCount: number, model?: string): Workload {
  const { settings, split, customStudent } = experiment;
  const exampleCount = split.folds[0].train.length;
  return {
    network: describeStudent(experiment, model),
    custom: customStudent,
    batchSize: settings.student.batchSize,
    stepCount: countSteps(toTraining(settings.student, exampleCount), exampleCount),
    runCount,
  };
}

/** Summarizes an experiment, and times a few training steps of each network on the active backend. */
export async function createPlan(
  experiment: Experiment,
  workloads: Workload[],
  grid: Setting[],
): Promise<StudyPlan> {
  const { settings, mirroring } = experiment;
  return {
    data: summarizeData(experiment),
    settings,
    mirroring,
    grid,
    trainings: workloads.map(({ network, runCount, stepCount }) => ({
      model: network.model,
      runs: runCount,
      steps: stepCount,
    })),
    estimate: await estimateTime(workloads),
  };
}
