// Trains LRCN_18 on the GPU, and lists the operations that take the most time in a step.
import { range, sum } from '@mi/core';
import { createTrainer, lrcn } from '@mi/models';
import { findGpuAdapter, profileGpuDispatches, useGpuBackend } from '@mi/tfjs-gpu';
import * as tf from '@tensorflow/tfjs';

if (await findGpuAdapter()) {
  const { adapter, precision } = await useGpuBackend();
  console.log(`Training on ${adapter} at ${precision} precision`);

  const trainer = createTrainer(lrcn());
  const clips = tf.randomNormal([4, 16, 112, 112, 3]);
  const runStep = () => trainer.step(clips, [0, 1, 2, 3]);
  // The first step compiles shaders, the second is recorded, and the others are replayed.
  for (const step of range(5)) {
    const start = performance.now();
    const loss = await runStep();
    console.log(`Step ${step + 1}: loss ${loss.toFixed(3)}, ${(performance.now() - start).toFixed(1)} ms`);
  }

  const dispatchesByOperation = Map.groupBy(
    await profileGpuDispatches(runStep),
    ({ label }) => label.split(' [')[0],
  );
  const totals = [...dispatchesByOperation].map(([operation, dispatches]) => ({
    operation,
    milliseconds: sum(dispatches.map(({ milliseconds }) => milliseconds)),
  }));
  console.table(totals.toSorted((a, b) => b.milliseconds - a.milliseconds).slice(0, 5));
} else {
  console.log('No hardware GPU was found. On a CPU, use @mi/tfjs-backend.');
}
