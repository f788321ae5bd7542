import { range, rowsOf, sum } from '@mi/core';
import { Asr, averageReference } from '@mi/eeg-dsp';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { joinChunks, readFixture, splitIntoChunks, toRecording } from './helpers';

const { clean, bursts } = readFixture('analysis').asr;
const contaminated: Float64Array[] = clean.map((samples, channel) => {
  const row = Float64Array.from(samples);
  for (const { start, input } of bursts) row.set(input[channel], start);
  return row;
});
const recording = toRecording(contaminated, 128);
const asr = Asr.fit(
  toRecording(
    clean.map((row) => row.slice(0, 2560)),
    128,
  ),
);

const sliceBurst = (rows, { start, input }) => rows.map((row) => row.slice(start, start + input[0].length));
const computeDistance = (left, right) =>
  Math.sqrt(
    sum(
      left.map((row, channel) =>
        sum(Array.from(row, (value: number, sample) => (value - right[channel][sample]) ** 2)),
      ),
    ),
  );

/** Returns the error that remains in a burst, as a fraction of the burst's amplitude. */
function computeResidual(rows, burst, cleanRows = clean): number {
  return (
    computeDistance(sliceBurst(rows, burst), sliceBurst(cleanRows, burst)) /
    computeDistance(burst.input, sliceBurst(clean, burst))
  );
}

describe('Asr.transform', () => {
  const output = rowsOf(asr.transform(recording).data);

  test.each(range(bursts.length))('agrees with ASRpy on burst %i', (index) => {
    const burst = bursts[index];
    const amplitude = computeDistance(burst.input, sliceBurst(clean, burst));
    const peerResidual = computeDistance(burst.output, sliceBurst(clean, burst)) / amplitude;
    expect(computeResidual(output, burst)).toBeLessThan(1.2 * peerResidual);
    expect(computeDistance(sliceBurst(output, burst), burst.output) / amplitude).toBeLessThan(0.005);
  });

  test('leaves clean samples unchanged', () => {
    expectClose(
      output.map((row) => row.subarray(0, 2700)),
      clean.map((row) => row.slice(0, 2700)),
      { tolerance: 0 },
    );
  });

  test('removes bursts after an average reference', () => {
    const referenced = averageReference(recording);
    const cleanRows = rowsOf(averageReference(toRecording(clean, 128)).data);
    expect(
      computeResidual(rowsOf(Asr.fit(referenced).transform(referenced).data), bursts[0], cleanRows),
    ).toBeLessThan(0.1);
  });

  test.each([1, 20, 40])('keeps the length of a recording of %i samples', (sampleCount) => {
    const short = toRecording(
      contaminated.map((row) => row.subarray(0, sampleCount)),
      128,
    );
    expectClose(asr.transform(short).data, short.data, { tolerance: 0 });
  });
});

describe('Asr.fit', () => {
  test('excludes the bursts from its calibration', () => {
    const model = Asr.fit(recording);
    expect(model.report.cleanSeconds).toBeLessThanOrEqual(28.5);
    expect(computeResidual(rowsOf(model.transform(recording).data), bursts[0])).toBeLessThan(0.1);
  });

  test('throws INVALID_INPUT for data that is not high-passed', () => {
    const withOffset = toRecording(
      contaminated.map((row) => row.map((value) => value + 5000)),
      128,
    );
    expect(() => Asr.fit(withOffset)).toThrow(matchMiError('INVALID_INPUT', 'highpass'));
  });

  test('throws INSUFFICIENT_DATA for less than 10 s', () => {
    expect(() =>
      Asr.fit(
        toRecording(
          clean.map((row) => row.slice(0, 640)),
          128,
        ),
      ),
    ).toThrow(matchMiError('INSUFFICIENT_DATA', '10 s'));
  });
});

describe('Asr.stream', () => {
  test('equals Asr.transform for any chunking, and delays other channels equally', () => {
    const rows = [Float64Array.from(range(3840)), ...contaminated].map((row) => row.subarray(0, 3401));
    const channels = ['Status', ...recording.channels];
    const stream = asr.stream({ channels });
    const chunks = [...splitIntoChunks(rows).map((chunk) => stream.push(chunk)), stream.flush()];
    expectClose(joinChunks(chunks), asr.transform(toRecording(rows, 128, channels)).data, { tolerance: 0 });
  });

  test('lags by 0.25 to 0.375 s', () => {
    const stream = asr.stream();
    let outputCount = 0;
    const lags = range(200).map((sample) => {
      outputCount += stream.push(contaminated.map((row) => [row[sample]])).shape[1];
      return sample + 1 - outputCount;
    });
    expect([Math.min(...lags.slice(50)), Math.max(...lags)]).toEqual([32, 47]);
  });
});

describe('Asr.fromJSON', () => {
  test('reproduces the stored output of version 1', () => {
    const { model, output } = readFixture('asr-v1');
    expectClose(rowsOf(Asr.fromJSON(model).transform(recording).data)[0].subarray(2870, 2890), output);
  });
});
