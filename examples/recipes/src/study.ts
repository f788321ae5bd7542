// A tiny study on simulated clips. The teacher reads a noisy measurement of the road's curvature in place of EEG.
import { Random, range } from '@mi/core';
import { renderClip, simulateScenes } from '@mi/simulate';
import { memoryStore, runStudy, studyData } from '@mi/study';
import { useSimdBackend } from '@mi/tfjs-backend';

await useSimdBackend();
const random = new Random(1);
const clips = simulateScenes({ count: 48 }).map((scene) => ({
  id: scene.id,
  label: scene.label,
  video: renderClip(scene, { frames: 2, size: 16 }),
  signal: range(8).map(() => [random.normal(scene.bend, 10)]), // [timeStepCount, channelCount]
}));

const { report } = await runStudy(studyData({ clips, simulated: true }), {
  preset: 'reduced',
  folds: 2,
  student: { width: 4, frames: 2, size: 16, steps: 20 },
  teacher: { steps: 50 },
  losses: ['features+signal', 'hinton'],
  temperatures: [2],
  imitations: [0.5],
  store: memoryStore(), // folderStore of @mi/study/node persists between programs
  onEstimate: ({ runs, seconds }) => console.log(`${runs} runs, about ${seconds.toFixed(0)} s`),
});
console.log('Selected', report.selected);
console.log('Simulated gain over the baseline:', report.comparison.gain, report.comparison.verdict);
