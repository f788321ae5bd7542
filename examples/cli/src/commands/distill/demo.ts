import { range } from '@mi/core';
import { renderClip, SCENE_SECONDS, simulateEeg, simulateScenes } from '@mi/simulate';
import { studyData, type TrainOptions, trainStudent } from '@mi/study';
import { renderFilmstrip, renderGallery, renderParagraph, type Section } from '../../report';
import type { DeviceFlags } from '../../shell/compute-options';
import { startDevice } from '../../shell/device';
import type { ProgressCallback } from '../../shell/progress';
import { createStudySections } from './report/study';
import { describeData, formatStudy } from './report/text';
import { createProgressHandler } from './session';

const TRAINING_CLIP_COUNT = 100;
const TEST_CLIP_COUNT = 400;
const SUBJECT_COUNT = 3;
const CLIP_SHAPE = { frames: 4, size: 32 };
const OPTIONS = {
  preset: 'reduced',
  folds: 4,
  refit: false,
  student: { frames: 3, size: CLIP_SHAPE.size },
  teacher: { epochs: 8 },
} satisfies TrainOptions;

/** Simulates clips and EEG in memory, and trains and tests a teacher, a baseline and a distilled student on them. */
export async function runDistillationDemo({
  seed,
  reportProgress = () => {},
  ...deviceFlags
}: DeviceFlags & { seed?: number; reportProgress?: ProgressCallback } = {}) {
  await startDevice(deviceFlags);
  reportProgress(0, 'simulating');
  const scenes = simulateScenes({ count: TRAINING_CLIP_COUNT + TEST_CLIP_COUNT, seed });
  const data = studyData({
    description:
      'Reduced configuration; the paper uses 13 subjects and a student of width 64 on 16 frames of 112 x 112',
    simulated: true,
    clipDuration: SCENE_SECONDS,
    clips: scenes.map((scene, index) => ({
      id: scene.id,
      label: scene.label,
      split: index < TRAINING_CLIP_COUNT ? 'train' : 'test',
      video: renderClip(scene, CLIP_SHAPE),
    })),
    recordings: range(SUBJECT_COUNT).map((subject) => ({
      subject: `s${subject + 1}`,
      recording: simulateEeg(scenes.slice(0, TRAINING_CLIP_COUNT), { subject, blocks: 1, seed }),
    })),
  });
  const { report, models } = await trainStudent(data, {
    ...OPTIONS,
    seed,
    onProgress: createProgressHandler(reportProgress),
  });

  const exampleScenes = report.data.classes.flatMap(
    (label) => scenes.find((scene) => scene.label === label) ?? [],
  );
  const filmstrips = exampleScenes.map((scene) =>
    renderFilmstrip(renderClip(scene, { frames: 4, size: 96 }), `A simulated clip before "${scene.label}".`),
  );
  const sections: Section[] = [
    { title: 'The clips', blocks: [renderParagraph(describeData(report.data)), renderGallery(filmstrips)] },
    ...createStudySections(report),
  ];
  const { settings, selected, baseline, distilled, comparison, teacher } = report;
  const json = {
    simulated: true,
    clips: scenes.length,
    subjects: SUBJECT_COUNT,
    testClips: TEST_CLIP_COUNT,
    settings,
    selected,
    teacher: teacher.test,
    baseline: baseline.test,
    distilled: distilled.test,
    comparison,
  };
  return { model: models.student, json, lines: formatStudy(report), sections };
}
