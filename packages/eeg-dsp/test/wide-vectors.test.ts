import { bandpass, computeMorletPower, createFixedLengthEpochs, welch } from '@mi/eeg-dsp';
import { setVectorBits } from '@mi/kernels';
import { expect, onTestFinished, test } from 'vitest';
import { generateNoise, toRecording } from './helpers';

test('the 256-bit FFT gives results that are bit-identical to those of the 128-bit FFT', () => {
  const recording = toRecording(generateNoise(3, 20_000), 256);
  const epochs = createFixedLengthEpochs(recording, { durationSeconds: 2 });
  const computeResults = () =>
    [
      bandpass(recording, { lowHz: 1, highHz: 49 }).data,
      welch(recording).power,
      computeMorletPower(epochs, { frequenciesHz: [10, 20] }).power,
    ].map(({ data }) => Buffer.from(data.buffer).toString('base64'));
  const expected = computeResults();
  onTestFinished(() => void setVectorBits(128));
  setVectorBits(256);
  expect(computeResults()).toEqual(expected);
});
