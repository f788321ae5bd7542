import { type Clip, range } from '@mi/core';
import { Classifier } from '@mi/models';
import { renderClip, SCENE_SECONDS, simulateEeg, simulateScenes } from '@mi/simulate';
import { memoryStore, type StudyProgress, studyData, trainStudent } from '@mi/study';
import { useSimdBackend } from '@mi/tfjs-backend';
import { findGpuAdapter, useGpuBackend } from '@mi/tfjs-gpu';
import { exposeApi } from '../page/worker-api';

/** A clip, and the student's probabilities for it once the student is trained. */
export interface ClipPrediction {
  clip: Pick<Clip, 'data' | 'shape'>;
  label: string;
  probabilities?: Record<string, number>;
}

const CLIP_COUNT = 156;
const SUBJECT_COUNT = 2;
// The student skips a clip's first second, as in the paper.
const SKIP_SECONDS = 1;
const FRAME_SIZE = 32;
const FRAME_COUNT = SCENE_SECONDS - SKIP_SECONDS;

const testScenes = simulateScenes({ count: 100, seed: 2 });
// Caches the EEG features and the teacher for the next training.
const store = memoryStore();
let student: Classifier | undefined;
let trainingController = new AbortController();

function simulateStudy() {
  const scenes = simulateScenes({ count: CLIP_COUNT });
  return studyData({
    simulated: true,
    skip: SKIP_SECONDS,
    clips: scenes.map((scene) => ({
      id: scene.id,
      label: scene.label,
      video: renderClip(scene, { frames: SCENE_SECONDS, size: FRAME_SIZE }),
    })),
    recordings: range(SUBJECT_COUNT).map((subject) => ({
      subject: String(subject),
      recording: simulateEeg(scenes, { subject, blocks: 1 }),
    })),
  });
}

async function startDevice(): Promise<string> {
  // A browser may report an adapter and then fail to create a device on it.
  const gpu = (await findGpuAdapter()) && (await useGpuBackend().catch(() => undefined));
  if (gpu) return 'the GPU';
  const { threads } = await useSimdBackend();
  return `${threads} CPU thread${threads > 1 ? 's' : ''}`;
}

let device: Promise<string> | undefined;

const api = {
  /** Selects the device once, so that a trained student stays on it, and resolves to its description. */
  startDevice(): Promise<string> {
    device ??= startDevice();
    return device;
  },

  /** Resolves to the balanced accuracy of each network on the test clips, or to undefined if training is aborted. */
  async trainStudents(epochs: number, onProgress: (progress: StudyProgress) => void) {
    trainingController = new AbortController();
    const { signal } = trainingController;
    student?.dispose();
    student = undefined;
    try {
      const { report, models } = await trainStudent(simulateStudy(), {
        preset: 'reduced',
        folds: 4,
        refit: false,
        student: { frames: FRAME_COUNT, size: FRAME_SIZE, epochs },
        teacher: { epochs: 6, crossFit: false },
        store,
        signal,
        onProgress: (progress) => onProgress(progress),
      });
      student = Classifier.fromBytes(models.student);
      const { baseline, distilled, data } = report;
      return {
        clipCount: data.split.test.length,
        baseline: baseline.test.balancedAccuracy,
        distilled: distilled.test.balancedAccuracy,
      };
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  },

  stopTraining: () => trainingController.abort(),

  async predictClip(index: number): Promise<ClipPrediction> {
    const scene = testScenes[index % testScenes.length];
    const { data, shape } = renderClip(scene, { start: SKIP_SECONDS, frames: 24, size: 128 });
    const prediction = { clip: { data, shape }, label: scene.label };
    if (!student) return prediction;
    const probabilities = await student.probabilities([
      renderClip(scene, { start: SKIP_SECONDS, frames: FRAME_COUNT, size: FRAME_SIZE }),
    ]);
    return {
      ...prediction,
      probabilities: Object.fromEntries(
        student.classes.map((name, index) => [name, probabilities.get(0, index)]),
      ),
    };
  },
};

export type VideoApi = typeof api;
exposeApi(api);
