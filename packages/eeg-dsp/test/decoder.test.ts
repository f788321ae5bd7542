import { mean, Random, range, rowsOf } from '@mi/core';
import { type Decision, EegDecoder, selectChannels } from '@mi/eeg-dsp';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { generateRun, WINDOW } from './decoder-data';
import { readFixture, splitIntoChunks, toSource } from './helpers';

const computeAccuracy = (decisions: Decision[]) =>
  mean(decisions.map(({ label, event }) => Number(label === event)));
const getProbabilities = (decisions: Decision[]) => decisions.map(({ probabilities }) => probabilities.left);
const generateRuns = (options = {}, runCount = 3) =>
  range(runCount).map((run) => ({ recording: generateRun({ ...options, seed: run + 1 }) }));
const sliceRecording = (recording, start: number, end: number) => ({
  ...recording,
  data: recording.data.hi(recording.channels.length, end).lo(0, start),
});

const runs = generateRuns();
const heldOutRun = generateRun({ seed: 9 });
const decoder = EegDecoder.fit(runs, WINDOW);
const subjectRuns = range(4).map((subject) => ({ recording: generateRun({ subject }), subject }));
const pooled = EegDecoder.fit(subjectRuns, WINDOW);
const newSubjectRun = generateRun({ subject: 6, trialCount: 60 });

describe('EegDecoder.fit', () => {
  test('decodes band power on a held-out run', () => {
    expect(computeAccuracy(decoder.predict(heldOutRun))).toBeGreaterThan(0.9);
  });

  test('weights the amplitude features most if only a potential distinguishes the classes', () => {
    const options = { gain: 1, potential: 3 };
    const model = EegDecoder.fit(generateRuns(options), WINDOW);
    expect(model.report.features.find(({ kind }) => kind === 'amplitude')?.weight).toBeGreaterThan(0.6);
    expect(computeAccuracy(model.predict(generateRun({ ...options, seed: 9 })))).toBeGreaterThan(0.9);
  });

  test.each([1, 1.15])('has a mean confidence near its held-out accuracy with a gain of %s', (gain) => {
    const decisions = range(3).flatMap((subject) =>
      EegDecoder.fit(generateRuns({ gain, subject }), WINDOW).predict(
        generateRun({ gain, subject, seed: 9, trialCount: 100 }),
      ),
    );
    const confidence = mean(decisions.map(({ label, probabilities }) => probabilities[label]));
    expect(Math.abs(confidence - computeAccuracy(decisions))).toBeLessThan(0.1);
  });

  test('bounds its confidence by the number of trials', () => {
    const model = EegDecoder.fit(generateRuns({ gain: 10 }, 1), WINDOW);
    expect(
      Math.max(...getProbabilities(model.predict(generateRun({ gain: 10, seed: 9 })))),
    ).toBeLessThanOrEqual(25 / 26);
  });

  test('holds out the largest independent unit', () => {
    const models = [pooled, decoder, EegDecoder.fit(runs.slice(0, 1), WINDOW)];
    expect(models.map(({ report }) => report.heldOut)).toEqual(['subjects', 'runs', 'time blocks']);
  });

  test('gives the same decoder from a source that is read on demand', () => {
    expect(
      EegDecoder.fit(
        runs.map(({ recording }) => ({ recording: toSource(recording) })),
        WINDOW,
      ).toJSON(),
    ).toEqual(decoder.toJSON());
  });

  test('omits FBCSP by default for a window shorter than a cycle of 4 Hz', () => {
    expect(EegDecoder.fit(runs, { ...WINDOW, end: 0.2 }).report.features.map(({ kind }) => kind)).toEqual([
      'tangent-space',
      'amplitude',
    ]);
  });

  test('accepts FBCSP for a window of exactly one cycle of 4 Hz despite rounding error', () => {
    const model = EegDecoder.fit(runs.slice(0, 1), { ...WINDOW, start: 0.1, end: 0.35, features: 'fbcsp' });
    expect(model.fbcsp).toBeDefined();
  });

  test.each([1, 2, 3])('decodes %i channels', (channelCount) => {
    const model = EegDecoder.fit(runs, { ...WINDOW, channels: heldOutRun.channels.slice(0, channelCount) });
    expect(computeAccuracy(model.predict(heldOutRun))).toBeGreaterThan(0.7);
  });

  test('fits a class that has only two trials', () => {
    const recording = generateRun({ trialCount: 5 });
    expect(EegDecoder.fit([{ recording }], WINDOW).predict(recording)).toHaveLength(5);
  });

  test('interpolates a flat channel', () => {
    const recording = generateRun({ trialCount: 48 });
    rowsOf(recording.data)[5].fill(9);
    const model = EegDecoder.fit([{ recording }], WINDOW);
    expect(model.subject?.badChannels).toEqual(['Cz']);
    expect(computeAccuracy(model.predict(heldOutRun))).toBeGreaterThan(0.9);
  });

  test.each(['causal', 'zero'] as const)(
    'treats a selected label such as bad_word as a class with phase %s',
    (phase) => {
      const [expected, actual] = ['left', 'bad_word'].map((leftLabel) => {
        const events = heldOutRun.events.map((event) => ({
          ...event,
          label: event.label.replace('left', leftLabel),
        }));
        const recording = { ...heldOutRun, events };
        const options = {
          labels: [leftLabel, 'right'],
          start: -0.2,
          end: 1,
          features: 'tangent-space',
          phase,
        } as const;
        return EegDecoder.fit([{ recording }], options)
          .predict(recording)
          .map(({ probabilities }) => probabilities.right);
      });
      expect(actual).toEqual(expected);
    },
  );

  test('drops annotated and rejected trials', () => {
    const recording = generateRun();
    recording.events.push({ label: 'BAD_motion', onset: 2.2, duration: 0.2 });
    recording.data.set(0, 520, 900);
    const { report } = EegDecoder.fit([{ recording }], { ...WINDOW, maxPeakToPeak: 300 });
    expect(report).toMatchObject({
      trialCount: 22,
      dropped: [
        { trialId: 1, kind: 'annotation' },
        { trialId: 3, kind: 'amplitude' },
      ],
    });
  });

  test.each([
    ['an exact copy', (recording) => recording],
    [
      'a requantized copy in other units',
      (recording) => ({
        ...recording,
        data: rowsOf(recording.data).map((row) => row.map((value) => Math.round(50 * value))),
      }),
    ],
    [
      'a copy with its channels reordered',
      (recording) => selectChannels(recording, recording.channels.toReversed()),
    ],
    [
      'a cropped copy',
      (recording) => ({
        ...sliceRecording(recording, 1500, 3000),
        events: recording.events.map((event) => ({ ...event, onset: event.onset - 15 })),
      }),
    ],
  ])('rejects %s of a run, naming both', (_, copyRecording) => {
    const withCopy = [...runs, { recording: copyRecording(runs[1].recording), name: 'copy.edf' }];
    expect(() => EegDecoder.fit(withCopy, WINDOW)).toThrow(
      matchMiError('INVALID_INPUT', 'runs[1] and copy.edf contain the same samples'),
    );
  });

  test.each([
    [[runs[0], { recording: { ...heldOutRun, sampleRate: 128 } }], {}, /runs\[1\].*128 Hz.*100 Hz/],
    [
      [runs[0], { recording: selectChannels(heldOutRun, ['C3']) }],
      {},
      /runs\[1\].*no channel is named "Fp1"/,
    ],
    [[runs[0], subjectRuns[1]], {}, 'subject must be set for all runs or for none'],
    [runs, { labels: ['left'] }, 'at least 2 classes'],
    [runs, { end: 100 }, 'it ends after the recording'],
    [runs, { features: 'fbcsp', end: 0.1 }, 'fbcsp features need a window of at least 0.25 s'],
    [runs, { features: 'csp' }, 'features[0] must be one of'],
    [runs, { maxPeakToPeak: 1 }, 'all trials were dropped'],
  ])('throws an error that names the cause (%#)', (input, options, message) => {
    expect(() => EegDecoder.fit(input, { ...WINDOW, ...options } as never)).toThrow(message);
  });
});

describe('EegDecoder.predict', () => {
  test('does not depend on which selected label an event has', () => {
    const relabeled = {
      ...heldOutRun,
      events: heldOutRun.events.map((event) => ({ ...event, label: 'left' })),
    };
    expect(getProbabilities(decoder.predict(relabeled))).toEqual(
      getProbabilities(decoder.predict(heldOutRun)),
    );
  });

  test('uses no sample after a trial', () => {
    const decisions = decoder.predict(sliceRecording(heldOutRun, 0, 600));
    expect(decisions).toEqual(decoder.predict(heldOutRun).slice(0, 4));
  });

  test('returns the class frequencies for a flat signal', () => {
    const flat = { ...heldOutRun, data: range(8).map((channel) => new Float64Array(3700).fill(channel)) };
    for (const model of [decoder, pooled])
      expectClose(
        getProbabilities(model.predict(flat)),
        range(24).map(() => 0.5),
      );
  });

  test('adapts a decoder of several subjects online', () => {
    const decisions = pooled.predict(newSubjectRun);
    expect(decisions[0].probabilities.left).toBeCloseTo(0.5, 12);
    expect(computeAccuracy(decisions.slice(10))).toBeGreaterThan(0.85);
  });

  test('throws INVALID_INPUT for an unadapted multi-subject decoder with online: false', () => {
    expect(() => pooled.predict(newSubjectRun, { online: false })).toThrow(
      matchMiError('INVALID_INPUT', 'adapt it'),
    );
  });

  test('tracks a change of channel gains with online: true', () => {
    const drifted = generateRun({ seed: 9, trialCount: 300 });
    const [row] = rowsOf(drifted.data);
    row.set(row.map((value) => 2.5 * value));
    const [fixed, online] = [false, true].map((isOnline) =>
      computeAccuracy(decoder.predict(drifted, { online: isOnline }).slice(200)),
    );
    expect(online).toBeGreaterThan(Math.max(0.85, fixed + 0.1));
  });

  test('decodes with zero-phase filters', () => {
    expect(
      computeAccuracy(EegDecoder.fit(runs, { ...WINDOW, phase: 'zero' }).predict(heldOutRun)),
    ).toBeGreaterThan(0.9);
  });
});

describe('EegDecoder.adapt', () => {
  test.each([pooled, decoder])('transfers to a new subject (%#)', (model) => {
    expect(
      computeAccuracy(model.adapt([newSubjectRun]).predict(generateRun({ subject: 6, seed: 2 }))),
    ).toBeGreaterThan(0.85);
  });

  test('does not depend on the labels', () => {
    const labels = new Random(1).toShuffled(newSubjectRun.events.map(({ label }) => label));
    const shuffled = {
      ...newSubjectRun,
      events: newSubjectRun.events.map((event, index) => ({ ...event, label: labels[index] })),
    };
    expect(pooled.adapt([shuffled]).toJSON()).toEqual(pooled.adapt([newSubjectRun]).toJSON());
  });

  test('uses sliding windows for a recording without events', () => {
    const adapted = pooled.adapt({ ...newSubjectRun, events: [] }, { stepSeconds: 0.5 });
    expect(computeAccuracy(adapted.predict(newSubjectRun))).toBeGreaterThan(0.85);
  });

  test('throws INSUFFICIENT_DATA for fewer than 4 trials', () => {
    expect(() => pooled.adapt([generateRun({ trialCount: 3 })])).toThrow(
      matchMiError('INSUFFICIENT_DATA', 'got 3'),
    );
  });
});

describe('EegDecoder.crossValidate', () => {
  test.each([
    ['subjects', subjectRuns],
    ['runs', runs],
  ])('equals fit, adapt and predict with %s held out', (heldOut, input) => {
    const [fold] = EegDecoder.crossValidate(input, WINDOW);
    const model = EegDecoder.fit(input.slice(1), WINDOW);
    const { recording } = input[0];
    const expected = (heldOut === 'subjects' ? model.adapt([recording]) : model).predict(recording);
    expect(fold.heldOut).toBe(heldOut);
    expectClose(
      fold.test.map(({ result }) => result.probabilities.left),
      getProbabilities(expected),
    );
  });

  test('has chance-level accuracy on noise', () => {
    const results = [...EegDecoder.crossValidate(generateRuns({ gain: 1, trialCount: 60 }), WINDOW)].flatMap(
      ({ test: trials }) => trials,
    );
    expect(
      Math.abs(mean(results.map(({ trial, result }) => Number(trial.label === result.label))) - 0.5),
    ).toBeLessThan(0.1);
  });
});

describe('EegDecoder.stream', () => {
  const recording = sliceRecording(generateRun({ seed: 9 }), 0, 1200);
  // A burst, for ASR to remove.
  for (const sample of range(30)) recording.data.set(2, 700 + sample, 900 * Math.sin(sample));
  const rows = range(8).map((channel) =>
    Float64Array.from(range(1200), (sample) => recording.data.get(channel, sample)),
  );
  const models = {
    'one subject': decoder,
    'online adaptation': pooled,
    ICA: EegDecoder.fit(runs, { ...WINDOW, artifacts: 'ica' }),
    ASR: EegDecoder.fit(runs, { ...WINDOW, artifacts: 'asr' }),
  };

  describe.each(Object.entries(models))('with %s', (_, fitted) => {
    const model = EegDecoder.fromJSON(JSON.parse(JSON.stringify(fitted)));

    test('equals predict on sliding windows for any chunking', () => {
      for (const chunks of [splitIntoChunks(rows), [rows]]) {
        const stream = model.stream({ stepSeconds: 0.37 });
        expect([...chunks.flatMap((chunk) => stream.push(chunk)), ...stream.markGap()]).toEqual(
          fitted.predict(recording, { stepSeconds: 0.37 }),
        );
      }
    });

    test('equals predict on events that arrive late', () => {
      const stream = model.stream({ trigger: 'events' });
      const pending = [...recording.events];
      const decisions = splitIntoChunks(rows).flatMap((chunk) =>
        stream.push(chunk, pending[0].onset < stream.time - 2 ? pending.splice(0, 1) : []),
      );
      expect([
        ...decisions,
        ...stream.push(
          rows.map(() => []),
          pending,
        ),
        ...stream.markGap(),
      ]).toEqual(fitted.predict(recording));
    });
  });

  test('equals predict across a gap', () => {
    const stream = decoder.stream();
    const decisions = [
      ...stream.push(rows.map((row) => row.subarray(0, 512))),
      ...stream.markGap(2),
      ...stream.push(rows.map((row) => row.subarray(512))),
    ];
    expect(decisions).toEqual(
      decoder.predict({ ...recording, gaps: [{ sample: 512, duration: 2 }] }, { stepSeconds: 0.25 }),
    );
  });

  test('matches channels by name and ignores the others', () => {
    const stream = decoder.stream({ channels: ['Status', ...decoder.channels.toReversed()] });
    expect(stream.push([rows[0].map(() => Number.NaN), ...rows.toReversed()])).toEqual(
      decoder.stream().push(rows),
    );
  });

  test('is unchanged by a rejected chunk', () => {
    const stream = decoder.stream();
    expect(() => stream.push(rows.map(() => [1, Number.NaN]))).toThrow(matchMiError('NON_FINITE'));
    expect(stream.push(rows)).toEqual(decoder.stream().push(rows));
  });

  test('throws for zero-phase filters', () => {
    expect(() => EegDecoder.fit(runs, { ...WINDOW, phase: 'zero' }).stream()).toThrow(
      matchMiError('INVALID_OPTION', 'causal'),
    );
  });
});

describe('EegDecoder.fromJSON', () => {
  test('reproduces the stored output of version 1', () => {
    const { model, output } = readFixture('decoder-v1');
    expectClose(
      getProbabilities(EegDecoder.fromJSON(model).predict(generateRun({ channelCount: 3, seed: 9 }))),
      output,
    );
  });
});
