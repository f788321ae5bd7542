import { range, rowsOf } from '@mi/core';
import {
  bandpass,
  designFilter,
  designNotch,
  highpass,
  lowpass,
  type NotchOptions,
  notch,
  type PassOptions,
  resample,
  setThreads,
} from '@mi/eeg-dsp';
import { getThreadCount, setThreadCount } from '@mi/kernels';
import { describe, expect, onTestFinished, test } from 'vitest';
import { expectClose } from '../../../test/matchers';
import {
  createPeakTolerance,
  generateNoise,
  generateSine,
  getMaxMagnitude,
  joinChunks,
  readFixture,
  splitIntoChunks,
  toRecording,
} from './helpers';

const peers = readFixture('peers');
const toPeerRecording = (sampleRate: number) => toRecording([peers.x], sampleRate);

/** Compares both edges and every 61st sample between them, which is what the fixture stores. */
function expectPeerSamples(actual: Float64Array, expected: number[], tolerance = 1e-10) {
  const samples = actual.filter(
    (_, index) => index < 6 || index >= actual.length - 6 || (index - 6) % 61 === 0,
  );
  expectClose(samples, expected, createPeakTolerance(tolerance));
}

type PeerCase<Options> = { rate: number; options: Options } & Record<
  'y' | 'zero' | 'causal' | 'gain' | 'phase',
  number[]
>;

const DESIGNS = [{ method: 'fir' }, { method: 'iir' }, { phase: 'causal' }] as const;

describe('bandpass', () => {
  test.each<PeerCase<PassOptions>>(peers.fir)(
    'equals MNE for $options at $rate Hz',
    ({ rate, options, y }) => {
      expectPeerSamples(bandpass(toPeerRecording(rate), options).data.data, y);
    },
  );

  test.each<PeerCase<PassOptions>>(peers.iir)(
    'equals sosfiltfilt for $options at $rate Hz',
    ({ rate, options, zero }) => {
      expectPeerSamples(bandpass(toPeerRecording(rate), { ...options, method: 'iir' }).data.data, zero, 1e-8);
    },
  );

  test.each([
    [{ lowHz: 1, highHz: 49 }, /423 samples long.* only 100/],
    [{ lowHz: 1, highHz: 70 }, 'bandpass: highHz must be below 64 (half of sampleRate 128), got 70'],
    [{ lowHz: 30, highHz: 8 }, 'lowHz must be below highHz'],
    [{ low: 1 } as never, 'unknown option "low"'],
    [{ lowHz: 1e-7 }, 'the limit is'],
  ])('throws for %j on 100 samples at 128 Hz', (options, message) => {
    expect(() => bandpass(toRecording(generateNoise(2, 100), 128), options)).toThrow(message);
  });
});

describe('notch', () => {
  test.each<PeerCase<NotchOptions>>(peers.notch)(
    'equals MNE for $options at $rate Hz',
    ({ rate, options, y }) => {
      expectPeerSamples(notch(toPeerRecording(rate), options).data.data, y);
    },
  );

  test("equals SciPy's iirnotch", () => {
    expectPeerSamples(
      notch(toPeerRecording(256), { frequencyHz: 50, method: 'iir' }).data.data,
      peers.iirNotch.zero,
    );
    expectPeerSamples(
      designNotch({ sampleRate: 256, frequencyHz: 50, phase: 'causal' }).apply(peers.x).data,
      peers.iirNotch.causal,
    );
  });

  test('throws at the Nyquist frequency', () => {
    expect(() => notch(toPeerRecording(128), { frequencyHz: 64 })).toThrow('must be below 64');
  });
});

describe('lowpass', () => {
  test.each(DESIGNS)('passes a constant from the first sample with %j', (design) => {
    const constant = toRecording([new Float64Array(500).fill(7)]);
    expectClose(lowpass(constant, { highHz: 30, ...design }).data, constant.data, createPeakTolerance());
  });

  test('returns identical output for nested arrays and strided Float32 data', () => {
    const rows = generateNoise(2, 1000).map((row) => Array.from(row, Math.round));
    const recording = toRecording(rows);
    const interleaved = Float32Array.from(range(2000), (index) => rows[index % 2][index >> 1]);
    for (const data of [rows, { data: interleaved, shape: [2, 1000], stride: [1, 2], offset: 0 }]) {
      expectClose(
        lowpass({ ...recording, data }, { highHz: 30 }).data,
        lowpass(recording, { highHz: 30 }).data,
        { tolerance: 0 },
      );
    }
  });

  test.each(DESIGNS)('throws with the channel and index of a non-finite sample with %j', (design) => {
    for (const value of [Number.NaN, Number.POSITIVE_INFINITY]) {
      for (const index of [0, 1, 127, 700, 2998, 2999]) {
        const rows = generateNoise(2, 3000);
        rows[1][index] = value;
        expect(() => lowpass(toRecording(rows), { highHz: 60, ...design })).toThrow(
          `"E1", data[1][${index}] is ${value}`,
        );
      }
    }
  });

  test.each([
    [{ data: [[1, 2], [3]] }, 'data[1] must have shape'],
    [{ data: [[], []] }, 'data is empty'],
    [{ channels: ['Cz'] }, 'channels must have 2 entries'],
  ])('throws for a recording with %j', (fields, message) => {
    expect(() => lowpass({ ...toRecording(generateNoise(2, 100)), ...fields }, { highHz: 30 })).toThrow(
      message,
    );
  });
});

describe('highpass', () => {
  const step = new Float64Array(2048).fill(100, 1024);

  test('has no start-up transient from an offset when causal', () => {
    const { data } = highpass(toRecording([new Float64Array(500).fill(60_000)]), {
      lowHz: 0.5,
      phase: 'causal',
    });
    expect(getMaxMagnitude(data.data)).toBeLessThan(1e-6);
  });

  describe.each(DESIGNS)('with %j', (design) => {
    test.each([
      ['a gap', { gaps: [{ sample: 1024, duration: 5 }] }],
      ['a splice', { gaps: [{ sample: 1024, duration: 0 }] }],
      ['an EDGE annotation', { events: [{ label: 'EDGE boundary', onset: 4, duration: 0 }] }],
      ['the start of a BAD_ annotation', { events: [{ label: 'BAD_ACQ_SKIP', onset: 4, duration: 0.1 }] }],
      ['the end of a BAD_ annotation', { events: [{ label: 'BAD_motion', onset: 3, duration: 1 }] }],
    ])('has no transient from a step at %s', (_, fields) => {
      const { data } = highpass({ ...toRecording([step]), ...fields }, { lowHz: 1, ...design });
      expect(getMaxMagnitude(data.data)).toBeLessThan(1e-9);
    });
  });

  test('copies a status channel unchanged', () => {
    const { data } = highpass(toRecording([step, step], 256, ['Cz', 'Status']), { lowHz: 1 });
    expect(rowsOf(data)[1]).toEqual(step);
  });

  test('does not modify its input', () => {
    const recording = toRecording([step]);
    highpass(recording, { lowHz: 1 });
    expect(recording.data.data).toEqual(step);
  });
});

describe('designFilter', () => {
  describe.each<PeerCase<PassOptions>>(peers.iir)(
    'with causal $options at $rate Hz',
    ({ rate, options, causal, gain, phase }) => {
      const filter = designFilter({ ...options, sampleRate: rate, phase: 'causal' });

      test('equals sosfilt', () => expectPeerSamples(filter.apply(peers.x).data, causal, 1e-8));

      test('has the response of sosfreqz', () => {
        const response = filter.response({ frequenciesHz: [1, 5, 7.5, 20, 49] });
        expectClose(response.gain, gain, createPeakTolerance(1e-8));
        for (const project of [Math.sin, Math.cos])
          expectClose(response.phase.map(project), phase.map(project), { tolerance: 1e-8 });
      });

      test('has stable sections', () => {
        for (const [, , , , a1, a2] of filter.sections!) expect(a2 < 1 && Math.abs(a1) < 1 + a2).toBe(true);
      });
    },
  );

  test('accepts a transition that ends exactly at the Nyquist frequency', () => {
    const filter = designFilter({ sampleRate: 100, highHz: 49.7, transitionHz: 0.3 });
    expectClose(filter.response({ frequenciesHz: [49.7, 50] }).gain, [1, 0], { tolerance: 0.01 });
  });

  test('equals a direct convolution on long rows', () => {
    const rows = generateNoise(5, 70_001);
    const filter = designFilter({ sampleRate: 256, highHz: 40 });
    const taps = filter.taps!;
    const filtered = filter.apply(rows);
    const indices = range(690).map((step) => 100 + 101 * step);
    for (const [channel, row] of rows.entries()) {
      const expected = indices.map((index) =>
        taps.reduce((total, tap, offset) => total + tap * row[index + offset - (taps.length >> 1)], 0),
      );
      expectClose(
        indices.map((index) => filtered.get(channel, index)),
        expected,
        createPeakTolerance(),
      );
    }
  });

  test.each(['zero', 'causal'] as const)(
    'filters a row independently of the others with phase %s',
    (phase) => {
      const rows = generateNoise(3, 50_000);
      const filter = designFilter({ sampleRate: 256, lowHz: 1, highHz: 40, method: 'iir', phase, order: 5 });
      expectClose(rowsOf(filter.apply(rows))[2], filter.apply(rows[2]), { tolerance: 0 });
    },
  );

  test.each(['fir', 'iir'] as const)('scales a sine by the zero-phase response of method %s', (method) => {
    const filter = designFilter({ sampleRate: 256, highHz: 30, method });
    const [gain] = filter.response({ frequenciesHz: [33] }).gain;
    const sine = generateSine(33, 2000);
    expectClose(
      filter.apply(sine).data.subarray(900, 1100),
      sine.subarray(900, 1100).map((value) => gain * value),
      createPeakTolerance(),
    );
  });
});

describe('Filter.stream', () => {
  const rows = generateNoise(3, 5000);
  const filter = designFilter({ sampleRate: 256, lowHz: 1, highHz: 40, phase: 'causal', order: 6 });

  test('equals Filter.apply for any chunking, also after reset', () => {
    const stream = filter.stream();
    for (const _ of range(2)) {
      expectClose(joinChunks(splitIntoChunks(rows).map((chunk) => stream.push(chunk))), filter.apply(rows), {
        tolerance: 0,
      });
      stream.reset();
    }
  });

  test('throws if the channel count changes', () => {
    const stream = filter.stream();
    stream.push(rows);
    expect(() => stream.push([[1]])).toThrow('with 3 channels');
  });

  test('throws for a zero-phase filter', () => {
    expect(() => designFilter({ sampleRate: 256, lowHz: 1 }).stream()).toThrow("phase: 'causal'");
  });
});

describe('setThreads', () => {
  test('sets the process-wide thread count', () => {
    onTestFinished(() => setThreadCount(undefined));
    setThreads(3);
    expect(getThreadCount()).toBe(3);
  });

  test('does not change results', () => {
    onTestFinished(() => setThreadCount(undefined));
    const [serial, parallel] = [1, 3].map((threadCount) => {
      setThreads(threadCount);
      return designFilter({ sampleRate: 256, highHz: 40 }).apply(generateNoise(5, 70_001));
    });
    expectClose(parallel, serial, createPeakTolerance(1e-14));
  });
});

describe('resample', () => {
  test.each<{ to: number; y: number[] }>(peers.resample)(
    'equals resample_poly to $to Hz',
    ({ to: sampleRate, y }) => {
      expectPeerSamples(resample(toPeerRecording(256), { sampleRate }).data.data, y);
    },
  );

  test('preserves a long sine', () => {
    const { data } = resample(toRecording([generateSine(10, 60_000)]), { sampleRate: 100 });
    expectClose(data.data, generateSine(10, 23_438, 100), createPeakTolerance(0.01));
  });

  test('keeps a one-sample pulse of a status channel', () => {
    const status = new Float64Array(6000).with(1001, 7);
    expect([
      ...resample(toRecording([status], 256, ['Status']), { sampleRate: 100 }).data.data.filter(Boolean),
    ]).toEqual([7]);
  });

  test('keeps the times of gaps', () => {
    const recording = { ...toRecording(generateNoise(1, 1024)), gaps: [{ sample: 512, duration: 8 }] };
    expect(resample(recording, { sampleRate: 100 }).gaps).toEqual([{ sample: 200, duration: 8 }]);
  });
});
