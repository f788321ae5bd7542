// The latency of `mi eeg live`, from the timestamp of a window's last sample to its printed decision. The amplifier
// is pylsl in another process, on loopback.
import { spawn, spawnSync } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median, quantile, range } from '@mi/core';
import { writeEeg } from '@mi/io/node';
import { simulateEeg, simulateScenes } from '@mi/simulate';
import { bundleCli } from '../../scripts/bundle-cli';
import { type Benchmark, peerEnvironmentPath } from '../harness';

const DURATION_SECONDS = 15;
const LSL_DIRECTORY = join(import.meta.dirname, '../../test/lsl');

const latency: Benchmark = {
  name: 'eeg-live/latency',
  async *run() {
    using directory = mkdtempDisposableSync(join(tmpdir(), 'mi-bench-'));
    const { createLslEnvironment } = await import(join(LSL_DIRECTORY, 'peer.ts'));
    const options = { cwd: directory.path, env: { ...process.env, ...createLslEnvironment(directory.path) } };
    const miPath = await bundleCli();
    const runMi = (...args: string[]) => {
      const { status, stdout, stderr } = spawnSync(process.execPath, [miPath, 'eeg', ...args], {
        ...options,
        encoding: 'utf8',
      });
      if (status !== 0) throw new Error(stderr);
      return stdout;
    };

    const recording = simulateEeg(simulateScenes({ count: 40 }), { blocks: 1, eventLabels: 'label' });
    const { channels, sampleRate, data } = recording;
    await writeEeg(join(directory.path, 'training.edf'), recording);
    runMi('decode', 'training.edf', '--no-network');
    const interleaved = range(data.shape[1]).flatMap((sample) =>
      channels.map((_, channel) => data.get(channel, sample)),
    );
    writeFileSync(join(directory.path, 'samples.f32'), Float32Array.from(interleaved));
    const configuration = JSON.stringify({
      name: 'amplifier',
      channels,
      sample_rate: sampleRate,
      data_path: 'samples.f32',
    });
    using _amplifier = spawn(
      join(peerEnvironmentPath, 'bin/python'),
      [join(LSL_DIRECTORY, 'peer.py'), 'amplifier', configuration],
      { ...options, stdio: 'ignore' },
    );

    const lines = runMi('live', '--lsl', '--step', '0.1', '--duration', String(DURATION_SECONDS))
      .trim()
      .split('\n');
    const latencies: number[] = lines.map((line) => JSON.parse(line).latencyMs);
    yield {
      work: `Latency of mi eeg live on LSL, ${channels.length} channels at ${sampleRate} Hz`,
      milliseconds: median(latencies),
      note: `95th percentile ${quantile(latencies, 0.95).toFixed(1)} ms, and at most ${Math.max(...latencies).toFixed(1)} ms, of ${latencies.length} decisions`,
    };
  },
};

export const benchmarks: Benchmark[] = [latency];
