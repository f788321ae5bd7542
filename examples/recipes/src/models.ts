// Trains a narrow student on simulated tunnel clips, saves it, and runs the saved model on a live feed.
import { range } from '@mi/core';
import { Classifier, ClipPreprocessor, clipDataset, createTrainer, createVideoStudent } from '@mi/models';
import { renderClip, simulateScenes } from '@mi/simulate';
import { useSimdBackend } from '@mi/tfjs-backend';

await useSimdBackend();
const shape = { frames: 4, size: 32 };
const classes = ['left', 'right', 'normal', 'avoidance'];
const [testScene, ...scenes] = simulateScenes({ count: 121 });
const clips = scenes.map((scene) => renderClip(scene, shape));
const labels = scenes.map(({ label }) => label);

const preprocessor = ClipPreprocessor.fit(clips.slice(0, 96), { ...shape, duration: 4 });
const createDataset = (start: number, end: number) =>
  clipDataset({
    clips: clips.slice(start, end),
    labels: labels.slice(start, end),
    classes,
    preprocessor,
    augmentation: { mirror: true, brightness: 0.2 },
  });

const network = createVideoStudent({ ...shape, width: 8 });
const trainer = createTrainer(network, { learningRate: 3e-3 });
const { history, bestEpoch } = await trainer.fit(createDataset(0, 96), {
  steps: 200,
  schedule: { decay: 'cosine' },
  validation: createDataset(96, 120),
});
trainer.dispose();
console.log('Validation accuracy on simulated clips:', history[bestEpoch - 1].validation?.accuracy);

const bytes = await new Classifier({ network, classes, preprocessor }).toBytes();
const stream = Classifier.fromBytes(bytes).stream();

// A camera at 5 frames per second. The stream samples and resizes as training did.
const video = renderClip(testScene, { frames: 20, size: 64 });
for (const frameIndex of range(20)) {
  const time = frameIndex / 5;
  const decision = await stream.push(video.pick(frameIndex), time);
  if (decision?.time === time) console.log(`${time} s: ${decision.label} (actual: ${testScene.label})`);
}
