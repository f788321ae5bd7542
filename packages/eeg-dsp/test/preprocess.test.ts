import { mean, Random, type Recording, range, rowsOf, standardDeviation } from '@mi/core';
import {
  averageReference,
  bandCovariances,
  bandPower,
  bandpass,
  cleanRecording,
  epoch,
  Fbcsp,
  Ica,
  joinTrials,
  Lda,
  preprocess,
  selectChannels,
  welch,
} from '@mi/eeg-dsp';
import { accuracy } from '@mi/eval';
import { readEeg } from '@mi/io/node';
import { simulateEeg, simulateScenes } from '@mi/simulate';
import { describe, expect, test } from 'vitest';
import { dataDirectory, getDataPath } from '../../../test/environment';
import { expectClose } from '../../../test/matchers';
import { createPeakTolerance } from './helpers';

const simulateRecording = (seed: number) =>
  simulateEeg(simulateScenes({ count: 8 }), { eventLabels: 'label', mainsHz: 60, seed });
const raw = simulateRecording(1);
const result = preprocess(raw);

describe('preprocess', () => {
  test('subtracts the pre-stimulus mean when start is negative', () => {
    const options = { start: -0.2, end: 0.8 };
    const { epochs, recording } = preprocess(raw, { ...options, ica: false });
    expectClose(epochs.data, epoch(recording, { ...options, baseline: { start: -0.2, end: 0 } }).data, {
      tolerance: 0,
    });
  });

  test("returns the paper's trials without line noise or blinks", () => {
    expect(result.epochs.data.shape).toEqual([16, 16, 768]);
    expect(result).toMatchObject({
      mainsHz: 60,
      badChannels: [],
      epochs: { start: 1, dropped: [] },
      ica: { components: 15 },
    });
    expect(result.components[result.removed[0]].artifact).toBe('blink');
    const [before, after] = [result.filtered, result.recording].map((stage) =>
      standardDeviation(selectChannels(stage, ['Fpz']).data.data),
    );
    expect(after).toBeLessThan(before / 2);
  });
});

describe('cleanRecording', () => {
  test('uses IIR filters and fewer components on a short recording', () => {
    const choices = [7, 6, 1].map((seconds) => {
      const excerpt = { ...raw, data: raw.data.hi(16, 256 * seconds) };
      const { method, components } = cleanRecording(excerpt, { mainsHz: 60 });
      return `${method} ${components.length}`;
    });
    expect(choices).toEqual(['fir 15', 'iir 15', 'iir 10']);
  });

  test('applies the cleaning of the like option without refitting', () => {
    expectClose(
      cleanRecording(raw, { like: result }).recording.data.data,
      result.recording.data.data,
      createPeakTolerance(0),
    );
    expect(cleanRecording(simulateRecording(2), { like: result }).ica).toBe(result.ica);
  });

  test('accepts the like option after a JSON round trip', () => {
    const like = JSON.parse(JSON.stringify({ ...result, recording: undefined, filtered: undefined }));
    expectClose(cleanRecording(raw, { like }).recording.data, result.recording.data, { tolerance: 0 });
  });

  test.each([
    [{ badChannels: [] }, 'like.lowHz must be'],
    [{ ...result, ica: undefined }, 'like.ica is missing'],
    [{ ...result, ica: {} }, '@mi/eeg-dsp/ica'],
    ['cleaning.json', 'like must be an object'],
  ])('throws a MiError for a malformed like option (%#)', (like, message) => {
    const error = expect.objectContaining({ name: 'MiError', message: expect.stringContaining(message) });
    expect(() => cleanRecording(raw, { like: like as never })).toThrow(error);
  });

  test('interpolates a flat channel, except under the paper preset', () => {
    const withFlatChannel = simulateRecording(1);
    rowsOf(withFlatChannel.data)[withFlatChannel.channels.indexOf('P3')].fill(187_500);
    expect(cleanRecording(withFlatChannel)).toMatchObject({
      badChannels: [{ channel: 'P3', kind: 'flat', interpolated: true }],
      ica: { components: 14 },
    });
    expect(cleanRecording(withFlatChannel, { preset: 'paper', ica: false })).toMatchObject({
      badChannels: [],
      mainsHz: 50,
    });
  });
});

describe.skipIf(!dataDirectory)('on public recordings', () => {
  test("ICA removes the blinks of EEGLAB's sample and preserves alpha power", async () => {
    const filtered = bandpass(await readEeg(getDataPath('eeg/eeglab-sample/eeglab_data.set')), {
      lowHz: 1,
      highHz: 49,
    });
    const ica = Ica.fit(filtered);
    const clean = ica.remove(
      filtered,
      ica.findArtifacts(filtered).map(({ component }) => component),
    );
    const [before, after] = [filtered, clean].map((stage) =>
      selectChannels(stage, ['FPz']).data.data.map(Math.abs),
    );
    const peaks = range(before.length).filter(
      (index) =>
        before[index] > 100 && before[index] > before[index - 1] && before[index] >= before[index + 1],
    );
    expect(mean(peaks.map((index) => after[index])) / mean(peaks.map((index) => before[index]))).toBeLessThan(
      0.15,
    );
    const computeAlphaPower = (stage: Recording) =>
      mean(bandPower(welch(selectChannels(stage, ['O1', 'Oz', 'O2'])), { lowHz: 8, highHz: 13 }));
    expect(Math.abs(computeAlphaPower(clean) / computeAlphaPower(filtered) - 1)).toBeLessThan(0.1);
  });

  test('FBCSP decodes held-out motor imagery runs, and scores chance on shuffled labels', async () => {
    const scores = { real: [] as number[], shuffled: [] as number[] };
    for (const subject of ['S001', 'S042']) {
      const readRun = async (run: number, T1: string, T2: string) => {
        const recording = await readEeg(
          getDataPath(`eeg/physionet-mi/${subject}R${String(run).padStart(2, '0')}.edf`),
        );
        return bandCovariances(
          epoch(averageReference(recording), { labels: { T1, T2 }, start: 0.5, end: 3.5 }),
        );
      };
      const pairs = await Promise.all(
        [4, 8, 12].map(async (run) =>
          joinTrials([await readRun(run, 'left', 'right'), await readRun(run + 2, 'fists', 'feet')]),
        ),
      );
      for (const heldOut of pairs) {
        const train = joinTrials(pairs.filter((pair) => pair !== heldOut));
        for (const kind of ['real', 'shuffled'] as const) {
          const labels =
            kind === 'real' ? train.labels : new Random(scores.real.length).toShuffled(train.labels);
          const { model, features } = Fbcsp.fitTransform({ ...train, labels });
          scores[kind].push(
            accuracy(heldOut.labels, Lda.fit(features, labels).predict(model.transform(heldOut))),
          );
        }
      }
    }
    expect(mean(scores.real)).toBeGreaterThanOrEqual(0.66);
    expect(Math.abs(mean(scores.shuffled) - 0.25)).toBeLessThan(0.1);
  });
});
