import { appendFileSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range, toNdArray, toNested } from '@mi/core';
import { createLslMarkerOutlet, openLslInlet, readEeg, XdfRecorder } from '@mi/io/node';
import { afterAll, describe, expect, test } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import { createLslEnvironment, hasLsl, startLslPeer } from '../../../test/lsl/peer';
import { matchMiError } from '../../../test/matchers';

const configurationDirectory = mkdtempDisposableSync(join(tmpdir(), 'mi-test-'));
afterAll(() => configurationDirectory.remove());
const environment = createLslEnvironment(configurationDirectory.path);
Object.assign(process.env, environment);

const POLL_OPTIONS = { timeout: 30_000 };
const CHANNELS = ['C3', 'C4', 'EOG'];

function startAmplifier(name: string, configuration = {}) {
  return startLslPeer(
    'amplifier',
    { name, channels: CHANNELS, sample_rate: 200, ...configuration },
    environment,
  );
}

describe.skipIf(!hasLsl)('openLslInlet', () => {
  test('reads channels, microvolts and timestamps, and marks a dropout', async () => {
    const { messages } = startAmplifier('dropout', { unit: 'millivolts', dropout: [50, 150] });
    using inlet = await openLslInlet({ timeoutSeconds: 60 });
    expect(inlet).toMatchObject({
      name: 'dropout',
      sampleRate: 200,
      channels: CHANNELS,
      types: ['eeg', 'eeg', 'eog'],
    });
    const sampleIndices = [];
    const gapIndices = [];
    for await (const { data, timestamps, followsGap } of inlet) {
      const indices = toNested(data)[0].map((value) => value / 1000);
      expect(toNested(data)[2]).toEqual(indices.map((index) => 1000 * (index + 0.25)));
      await expect.poll(() => messages, POLL_OPTIONS).toHaveLength(1);
      expect(timestamps[0]).toBeCloseTo(messages[0].startTime + indices[0] / 200, 1);
      if (followsGap) gapIndices.push(indices[0]);
      if (sampleIndices.push(...indices) >= 100) break;
    }
    expect(sampleIndices.slice(0, 100)).toEqual([...range(50), ...range(200).slice(150)]);
    expect(gapIndices).toEqual([150]);
  });

  test('continues after the source restarts, and throws if its channels change', async () => {
    let amplifier = startAmplifier('restart');
    const changes = [];
    using inlet = await openLslInlet({
      stream: 'restart',
      timeoutSeconds: 60,
      onConnectionChange: (isConnected) => changes.push(isConnected),
    });
    const chunks = inlet[Symbol.asyncIterator]();
    const readUntilGap = async () => {
      while (!(await chunks.next()).value.followsGap);
    };
    await chunks.next();
    amplifier.kill();
    amplifier = startAmplifier('restart');
    await readUntilGap();
    expect(changes).toEqual([false, true]);
    amplifier.kill();
    startAmplifier('restart', { channels: ['C4', 'C3', 'EOG'] });
    await expect(readUntilGap()).rejects.toThrow(
      matchMiError('SHAPE_MISMATCH', 'C4, C3, EOG at 200 Hz instead of C3'),
    );
  });

  test('ends the iteration when the signal is aborted', async () => {
    startAmplifier('abort');
    const controller = new AbortController();
    using inlet = await openLslInlet({ stream: 'abort', timeoutSeconds: 60, signal: controller.signal });
    let chunkCount = 0;
    for await (const _ of inlet) if (++chunkCount === 2) controller.abort();
    expect(chunkCount).toBe(2);
  });

  test('throws UNAVAILABLE if no stream appears', async () => {
    await expect(openLslInlet({ stream: 'absent', timeoutSeconds: 0.1 })).rejects.toThrow(
      matchMiError('UNAVAILABLE', '"absent"'),
    );
  });

  test('throws UNSUPPORTED_FORMAT for a marker stream', async () => {
    using _outlet = await createLslMarkerOutlet('text');
    await expect(openLslInlet({ stream: 'text' })).rejects.toThrow(
      matchMiError('UNSUPPORTED_FORMAT', 'numeric'),
    );
  });
});

describe.skipIf(!hasLsl)('createLslMarkerOutlet', () => {
  test('sends text and timestamps that pylsl receives', async () => {
    using outlet = await createLslMarkerOutlet('markers');
    const { messages } = startLslPeer('markers', { name: 'markers' }, environment);
    await expect.poll(() => messages, POLL_OPTIONS).toHaveLength(1);
    outlet.push('Überholen', 12.5);
    await expect.poll(() => messages[1], POLL_OPTIONS).toMatchObject({ label: 'Überholen', timestamp: 12.5 });
  });
});

describe('XdfRecorder', () => {
  async function writeRecording() {
    const path = join(createTemporaryDirectory(), 'recording.xdf');
    using recorder = await XdfRecorder.create(path, {
      name: 'amplifier',
      sampleRate: 10,
      channels: ['A&B', 'Cz'],
      units: ['uV', 'uV'],
    });
    for (const start of [0, 5]) {
      const indices = range(5).map((index) => start + index);
      const data = toNdArray(Float64Array.from([...indices, ...indices.map((index) => index + 0.5)]), [2, 5]);
      recorder.appendSamples({ data, timestamps: Float64Array.from(indices, (index) => 100 + index / 10) });
    }
    recorder.appendMarker('clip-001', 100.3);
    return path;
  }

  test('writes a file that readEeg reads', async () => {
    const recording = await readEeg(await writeRecording());
    expect(recording).toMatchObject({
      channels: ['A&B', 'Cz'],
      events: [{ label: 'clip-001', onset: expect.closeTo(0.3, 6) }],
    });
    expect(toNested(recording.data)).toEqual([range(10), range(10).map((index) => index + 0.5)]);
  });

  test.each([[[]], [[4, 9]], [[4, 90, 0, 0, 0, 3, 0]], [[0, 0, 0, 0, 0, 0]]])(
    'truncateIncompleteChunk removes the tail %j',
    async (tail) => {
      const path = await writeRecording();
      const expected = readFileSync(path);
      appendFileSync(path, Buffer.from(tail));
      XdfRecorder.truncateIncompleteChunk(path);
      expect(readFileSync(path)).toEqual(expected);
    },
  );
});
