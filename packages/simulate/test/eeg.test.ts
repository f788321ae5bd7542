import { mean, range, rowsOf } from '@mi/core';
import { simulateEeg, simulateScenes } from '@mi/simulate';
import { expect, test } from 'vitest';

const scenes = simulateScenes({ count: 80 });
const recording = simulateEeg(scenes, { blocks: 1, eventLabels: 'label' });
const getChannel = (name) => rowsOf(recording.data)[recording.channels.indexOf(name)];

/** Power at `frequencyHz` in the second that starts at `time`, by a plain Fourier sum. */
function computePower(waveform, time, frequencyHz) {
  const computeProjection = (phase) =>
    mean(range(256).map((n) => waveform[time * 256 + n] * phase((2 * Math.PI * frequencyHz * n) / 256)));
  return computeProjection(Math.cos) ** 2 + computeProjection(Math.sin) ** 2;
}

test('simulateEeg presents each scene once per block, deterministically per subject', () => {
  const sceneSubset = scenes.slice(0, 3);
  const first = simulateEeg(sceneSubset);
  expect(first.data.shape[0]).toBe(16);
  expect(first.events.map(({ label }) => label).sort()).toEqual(sceneSubset.flatMap(({ id }) => [id, id]));
  expect(simulateEeg(sceneSubset).data.data.join()).toBe(first.data.data.join());
  expect(simulateEeg(sceneSubset, { subject: 1 }).data.get(0, 500)).not.toBe(first.data.get(0, 500));
});

test('simulateEeg has a falling spectrum with a line noise peak', () => {
  const computeMeanPower = (frequencyHz) =>
    mean(range(100).map((time) => computePower(getChannel('Cz'), time, frequencyHz)));
  expect(computeMeanPower(2)).toBeGreaterThan(5 * computeMeanPower(35));
  expect(computeMeanPower(50)).toBeGreaterThan(3 * computeMeanPower(45));
});

test('simulateEeg concentrates blinks on frontal channels', () => {
  const countPeakSamples = (name) => getChannel(name).filter((value) => value > 120).length;
  expect(countPeakSamples('Fpz')).toBeGreaterThan(20 * (countPeakSamples('Pz') + 1));
});

test('simulateEeg reduces contralateral mu power on average, but not in every trial', () => {
  const computeMuPower = (name, time) =>
    mean([10, 11, 12].map((frequencyHz) => computePower(getChannel(name), time, frequencyHz)));
  const computeAsymmetries = (side) =>
    recording.events
      .filter(({ label }) => label === side)
      .map(({ onset }) => Math.log(computeMuPower('C3', onset + 2) / computeMuPower('C4', onset + 2)));
  expect(mean(computeAsymmetries('left'))).toBeGreaterThan(mean(computeAsymmetries('right')));
  expect(Math.min(...computeAsymmetries('left'))).toBeLessThan(Math.max(...computeAsymmetries('right')));
});
