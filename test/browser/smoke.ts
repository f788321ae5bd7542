import { range, toNested } from '@mi/core';
import { bandpass, Ica, welch } from '@mi/eeg-dsp';
import { rootMeanSquareError } from '@mi/eval';
import { GgapRbf } from '@mi/ggap-rbf';
import { GaussianMixture } from '@mi/gmm';
import { GmmHmm } from '@mi/hmm';
import { formatDriveLog, formatEdf, parseDriveLog, parseEeg } from '@mi/io';
import { createTrainer, tcnCnn } from '@mi/models';
import { simulateEeg, simulateScenes, simulateTurns } from '@mi/simulate';
import { useSimdBackend } from '@mi/tfjs-backend';
import { TurnRecognizer } from '@mi/turning';
import * as tf from '@tensorflow/tfjs';

/** Runs one small job per package, and returns numbers that every runtime must agree on. */
export async function runSmokeTest(): Promise<Record<string, number[]>> {
  const rows = range(120).map((row) => [Math.sin(row) + 4 * (Math.floor(row / 10) % 2), Math.cos(1.7 * row)]);
  const targets = rows.map(([x, y]) => x * y);
  const drives = simulateTurns({ turns: 24, drives: 3 });
  const log = parseDriveLog(formatDriveLog(drives[0].log));
  const edfBytes = formatEdf(simulateEeg(simulateScenes({ count: 2 }), { blocks: 1 }));
  const recording = bandpass(await parseEeg('simulated.edf', edfBytes), { lowHz: 1, highHz: 40 });
  const decisions = TurnRecognizer.fit(drives).recognize(log);

  await useSimdBackend();
  const trainer = createTrainer(tcnCnn({ features: 16 }));
  const inputs = tf.tensor(rows.flat().slice(0, 64), [4, 16, 1]);
  const losses = [await trainer.step(inputs, [0, 1, 2, 3]), await trainer.step(inputs, [0, 1, 2, 3])];
  trainer.dispose();
  return {
    gmm: toNested(GaussianMixture.fit(rows, { components: 2 }).means).flat(),
    hmm: [GmmHmm.fit([rows], { states: 2, mixtures: 1 }).logLikelihood(rows)],
    rbf: [
      rootMeanSquareError(
        targets,
        GgapRbf.fit(rows, targets, { maxNeurons: 8, validationFolds: 0 }).predict(rows),
      ),
    ],
    turning: [decisions.filter(({ intention }) => intention !== 'straight').length],
    spectrum: toNested(welch(recording).power)[0].slice(0, 20),
    ica: Ica.fit(recording).sources(recording).shape,
    training: losses,
  };
}
