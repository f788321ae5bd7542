// Trains your own student with your own loss on precomputed teacher features, with the study's splits and controls.
import { renderClip, simulateScenes } from '@mi/simulate';
import { studyData, trainStudent } from '@mi/study';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';

await useSimdBackend();
const clips = simulateScenes({ count: 40 }).map((scene) => ({
  id: scene.id,
  label: scene.label,
  video: renderClip(scene, { frames: 2, size: 16 }),
  teacherOutputs: { features: [[scene.bend, scene.clarity]] },
}));
const { report } = await trainStudent(studyData({ clips, simulated: true }), {
  preset: 'reduced',
  student: {
    frames: 2,
    size: 16,
    steps: 50,
    model: {
      name: 'perceptron',
      build: ({ classes, inputShape }) =>
        tf.sequential({
          layers: [
            tf.layers.flatten({ inputShape }),
            tf.layers.dense({ units: 32, activation: 'relu' }),
            tf.layers.dense({ units: classes }),
          ],
        }),
    },
  },
  loss: {
    name: 'squared error',
    targets: ['features'],
    compute: (outputs, targets) => tf.mean(tf.squaredDifference(outputs.features, targets.features), 1),
  },
  controls: true,
});
console.log(report.comparison.gain, report.controls?.shuffled.comparison.gain);
