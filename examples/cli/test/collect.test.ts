import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { median, range } from '@mi/core';
import { formatCsv } from '@mi/io';
import { readEeg, readTable, writeVideo } from '@mi/io/node';
import { renderClip, simulateEeg, simulateScenes } from '@mi/simulate';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { chromiumPath, createTemporaryDirectory, hasFfmpeg } from '../../../test/environment';
import { createLslEnvironment, hasLsl, startLslPeer } from '../../../test/lsl/peer';
import { openSession } from '../src/commands/collect/session';
import sessionV1 from './fixtures/collect-session-v1.json';
import { runMi, runMiJson, startMi } from './run-mi';

const POLL_OPTIONS = { timeout: 60_000 };
const CLIP_SECONDS = 2;
const SAMPLE_RATE = 256;

/** Writes a simulated video with a left or right maneuver every 4 s, and the table of those maneuvers. */
async function writeDrive(directory: string, name: string, maneuverCount: number, seed = 1): Promise<void> {
  const scenes = simulateScenes({ count: 2 * maneuverCount, seed }).filter(
    ({ label }) => label === 'left' || label === 'right',
  );
  await writeVideo(
    join(directory, `${name}.mp4`),
    scenes.map((scene) => renderClip(scene, { frames: 40, size: 32 })),
    { frameRate: 10 },
  );
  writeFileSync(
    join(directory, `${name}.csv`),
    formatCsv(
      ['start', 'label'],
      scenes.map(({ label }, index) => [4 * (index + 1), label]),
    ),
  );
}

function cutDrive(directory: string, name: string) {
  return runMiJson(directory, [
    'collect',
    'cut',
    `${name}.mp4`,
    `${name}.csv`,
    '--duration',
    String(CLIP_SECONDS),
    '--out',
    'stimuli',
  ]);
}

function useLoopbackLsl(directory: string) {
  const environment = createLslEnvironment(directory);
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return environment;
}

/** Starts `mi collect`, and resolves once it prints the page's address. */
async function startCollect(directory: string, flags: string[]) {
  const child = startMi(directory, [
    'collect',
    'stimuli',
    '--subject',
    's01',
    '--port',
    '0',
    '--json',
    ...flags,
  ]);
  onTestFinished(() => void child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const waitForLog = (pattern) => expect.poll(() => log, POLL_OPTIONS).toMatch(pattern);
  const output = text(child.stdout);
  await waitForLog(/http:/);
  return { child, output, waitForLog, url: /http:\S+/.exec(log)[0] };
}

describe.skipIf(!hasFfmpeg)('mi collect cut', () => {
  test('continues the ids and markers for a second video', async () => {
    const directory = createTemporaryDirectory();
    await writeDrive(directory, 'first', 2);
    await writeDrive(directory, 'second', 2, 2);
    cutDrive(directory, 'first');
    expect(cutDrive(directory, 'second').clips).toMatchObject(
      range(4).map((index) => ({ id: `clip-00${index + 1}`, marker: index + 1 })),
    );
  });

  test('names the line of a maneuver that starts too early', async () => {
    const directory = createTemporaryDirectory();
    await writeDrive(directory, 'drive', 2);
    expect(runMi(directory, ['collect', 'cut', 'drive.mp4', 'drive.csv', '--duration', '5']).stderr).toMatch(
      /line 2.*start must be from 5 s/,
    );
  });
});

describe('openSession', () => {
  function openFixture(subject, flags) {
    const directory = createTemporaryDirectory();
    cpSync(
      join(import.meta.dirname, 'fixtures/collect-session-v1.json'),
      join(directory, 'sessions/s01/session.json'),
    );
    return openSession(directory, subject, [], flags);
  }

  test('reads a version 1 session unchanged', async () => {
    const { format, version, ...expected } = sessionV1;
    expect(await openFixture('s01', {})).toEqual(expected);
  });

  test('throws for a setting that conflicts with the saved session', async () => {
    await expect(openFixture('s01', { blocks: 5 })).rejects.toThrow('blocks (5) conflicts with 1');
  });

  test('throws for a subject that is a path', async () => {
    await expect(openFixture('../s01', {})).rejects.toThrow('--subject: must contain only');
  });
});

describe.skipIf(!hasFfmpeg || !hasLsl)('mi collect play', () => {
  test('rejects requests from another origin or host name', async () => {
    const directory = createTemporaryDirectory();
    useLoopbackLsl(directory);
    await writeDrive(directory, 'drive', 2);
    cutDrive(directory, 'drive');
    const { url } = await startCollect(directory, ['--no-record']);
    const getStatus = async (headers) =>
      (await once(request(`${url}session`, { headers }).end(), 'response'))[0].statusCode;
    expect([
      await getStatus({}),
      await getStatus({ origin: 'http://other.test' }),
      await getStatus({ host: 'other.test' }),
    ]).toEqual([200, 403, 403]);
  });

  test.skipIf(!chromiumPath)(
    'records a session through a crash and an interruption, and mi distill trains on it',
    async ({ annotate }) => {
      const directory = createTemporaryDirectory();
      const environment = useLoopbackLsl(directory);
      const trialCount = 12;
      await writeDrive(directory, 'drive', trialCount);
      cutDrive(directory, 'drive');

      // The last channel counts samples, so that each onset can be checked against the amplifier's own clock.
      const { data, channels } = simulateEeg(simulateScenes({ count: 40 }), { blocks: 1 });
      const samples = range(data.shape[1]).flatMap((sample) => [
        ...range(8).map((channel) => data.get(channel, sample)),
        sample,
      ]);
      writeFileSync(join(directory, 'samples.bin'), Float32Array.from(samples));
      const amplifierConfiguration = {
        name: 'simulated',
        channels: [...channels.slice(0, 8), 'Misc counter'],
        sample_rate: SAMPLE_RATE,
        data_path: join(directory, 'samples.bin'),
      };
      const amplifier = startLslPeer('amplifier', amplifierConfiguration, environment);
      const markers = startLslPeer('markers', { name: 'mi-collect' }, environment);

      await using browser = await chromium.launch({ executablePath: chromiumPath });
      const page = await browser.newPage({ viewport: { width: 320, height: 240 } });
      const displayTimes = [];
      await page.exposeFunction('reportDisplayTime', (unixTime) => displayTimes.push(unixTime));
      await page.addInitScript(() => {
        const reportFirstFrame = ({ target }) =>
          target.requestVideoFrameCallback((_, frame) =>
            (window as any).reportDisplayTime(
              (performance.timeOrigin + frame.expectedDisplayTime) / 1000 - frame.mediaTime,
            ),
          );
        document.addEventListener('loadstart', reportFirstFrame, true);
      });
      const continueAtPrompt = async (title) => {
        await page.getByRole('heading', { name: title }).waitFor({ timeout: 60_000 });
        await page.keyboard.press('Space');
      };

      const crashedRun = await startCollect(directory, [
        '--blocks',
        '1',
        '--gray-seconds',
        '0.1',
        '--display-latency',
        '0.02',
      ]);
      await expect.poll(() => markers.messages, POLL_OPTIONS).toHaveLength(1);
      await page.goto(crashedRun.url);
      await continueAtPrompt('Ready');
      await page.locator('#cue', { hasText: /left|right/ }).waitFor();
      await page.keyboard.press('Escape');
      await continueAtPrompt('Paused');
      await crashedRun.waitForLog(/Trial 3 of/);
      crashedRun.child.kill('SIGKILL');
      await page.getByRole('heading', { name: 'The session has stopped' }).waitFor();

      const resumedRun = await startCollect(directory, []);
      await page.goto(resumedRun.url);
      await continueAtPrompt('Ready');
      await continueAtPrompt('Rest');
      await page.getByRole('heading', { name: 'The session is complete' }).waitFor({ timeout: 60_000 });
      expect(JSON.parse(await resumedRun.output)).toMatchObject({
        completedTrials: trialCount,
        manifest: 'stimuli/manifest.json',
      });

      const clipMarkers = markers.messages.filter(({ label }) => label?.startsWith('clip-'));
      const markerErrors = clipMarkers.map(({ unixTime }) =>
        Math.min(...displayTimes.map((time) => Math.abs(time - unixTime))),
      );
      expect(markers.messages.map(({ label }) => label)).toEqual(
        expect.arrayContaining(['gray', 'interrupted', 'pause']),
      );

      const session = JSON.parse(readFileSync(join(directory, 'stimuli/sessions/s01/session.json'), 'utf8'));
      const recordings = await readTable(join(directory, 'stimuli/recordings.csv'));
      expect([...recordings.numbers('display_latency')]).toEqual([0.02, 0.02]);
      const recordedClips = [];
      const onsetErrors = [];
      for (const row of range(2)) {
        const recording = await readEeg(join(directory, 'stimuli', recordings.cell(row, 'file')));
        const events = await readTable(join(directory, 'stimuli', recordings.cell(row, 'events')));
        const firstSampleTime = amplifier.messages[0].startTime + recording.data.get(8, 0) / SAMPLE_RATE;
        for (const onset of events.numbers('onset')) {
          onsetErrors.push(
            Math.abs(firstSampleTime + onset - session.completedTrials[onsetErrors.length].timestamp),
          );
        }
        recordedClips.push(...events.text('clip'));
      }
      expect(recordedClips).toEqual(session.plannedTrials.map(({ clip }) => clip));
      expect(Math.max(...onsetErrors)).toBeLessThan(2 / SAMPLE_RATE);
      expect(median(markerErrors)).toBeLessThan(0.02);
      const describeErrors = (errors) =>
        `median ${(1000 * median(errors)).toFixed(2)} ms, maximum ${(1000 * Math.max(...errors)).toFixed(2)} ms`;
      await annotate(
        `marker against frame: ${describeErrors(markerErrors)}; onset against amplifier: ${describeErrors(onsetErrors)}`,
      );

      const trainFlags = [
        '--preset',
        'reduced',
        '--folds',
        '2',
        '--epochs',
        '1',
        '--teacher-epochs',
        '1',
        '--frames',
        '2',
        '--size',
        '32',
        '--device',
        'cpu',
      ];
      const result = runMiJson(directory, [
        'distill',
        'train',
        'stimuli/manifest.json',
        ...trainFlags,
        '--out',
        'student',
      ]);
      expect(result.teacher).toMatchObject({ kind: 'eeg', trials: trialCount, droppedTrials: 0 });
    },
    300_000,
  );
});
