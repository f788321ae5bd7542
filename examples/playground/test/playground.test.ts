import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range } from '@mi/core';
import { formatCsv, formatDriveLog, formatEdf, parseEeg } from '@mi/io';
import { simulateEeg, simulateRoute, simulateScenes, simulateTurns } from '@mi/simulate';
import { TurnRecognizer } from '@mi/turning';
import { chromium } from 'playwright-core';
import { build, preview } from 'vite';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chromiumPath, dataDirectory, getDataPath } from '../../../test/environment';

const createFile = (name, contents) => ({
  name,
  mimeType: 'application/octet-stream',
  buffer: Buffer.from(contents),
});

describe.skipIf(!chromiumPath)('the playground in Chromium', () => {
  let browser;
  let isolatedUrl;
  let plainUrl;

  beforeAll(async () => {
    const outDir = mkdtempSync(join(tmpdir(), 'mi-playground-'));
    const config = {
      root: join(import.meta.dirname, '..'),
      logLevel: 'error',
      build: { outDir, minify: false },
    };
    await build(config);
    const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
    const plainServer = await preview({
      ...config,
      configFile: false,
      preview: { host: '127.0.0.1', port: 0 },
    });
    [isolatedUrl] = server.resolvedUrls.local;
    [plainUrl] = plainServer.resolvedUrls.local;
    browser = await chromium.launch({ executablePath: chromiumPath });
    return async () => {
      await browser.close();
      await server.close();
      await plainServer.close();
      rmSync(outDir, { recursive: true });
    };
  });

  /** Opens a panel in a phone-sized viewport. When the test ends, the page must have no overflow, error or request beyond its files. */
  async function openPanel(name, { isIsolated = true } = {}) {
    const baseUrl = isIsolated ? isolatedUrl : plainUrl;
    const context = await browser.newContext({ viewport: { width: 360, height: 740 } });
    context.setDefaultTimeout(90_000);
    const errors = [];
    context.on('weberror', (error) => errors.push(error.error().message));
    context.on('request', (request) => {
      const url = new URL(request.url());
      const isOwnFile =
        request.method() === 'GET' && url.origin === new URL(baseUrl).origin && url.search === '';
      if (!isOwnFile && url.protocol !== 'data:') errors.push(url.href);
    });
    const page = await context.newPage();
    await page.goto(`${baseUrl}#${name}`);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(isIsolated);
    onTestFinished(async () => {
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
      await context.close();
      expect(errors).toEqual([]);
    });
    const panel = page.locator(`[data-panel="${name}"]`);
    return {
      page,
      panel,
      waitForText: (selector, hasText) => panel.locator(selector, { hasText }).first().waitFor(),
      openFile: (file) => panel.locator('[type="file"]').setInputFiles(file),
      getTurnList: () => panel.locator('#turn-list li').allTextContents(),
    };
  }

  test('a held arrow key steers a normal turn without focus on the road, and Shift a sharp one', async () => {
    const { page, panel, waitForText } = await openPanel('turning');
    await waitForText('.status', 'A simulated drive');
    const { y, height } = await panel.locator('#intention').boundingBox();
    expect(y + height).toBeLessThan(740);

    await page.keyboard.down('ArrowLeft');
    await waitForText('.slider', '70° left');
    await page.keyboard.down('ArrowRight');
    await page.keyboard.up('ArrowRight');
    await page.waitForTimeout(1500);
    expect(await panel.locator('#steering').inputValue()).toBe('-70');
    expect(await panel.locator('#intention').textContent()).toBe('normal left turn');
    await page.keyboard.up('ArrowLeft');
    const intentions = await panel.locator('#intention').evaluate(async (element) => {
      const texts = new Set();
      for (; element.textContent !== 'straight'; await new Promise(requestAnimationFrame))
        texts.add(element.textContent);
      return [...texts];
    });
    expect(intentions).toEqual(['normal left turn']);

    await page.keyboard.down('Shift');
    await page.keyboard.down('ArrowRight');
    await waitForText('#intention', 'sharp right turn');
  });

  test('a horizontal drag steers, and a vertical one does not', async () => {
    const { page, panel, waitForText } = await openPanel('turning');
    await waitForText('.status', 'A simulated drive');
    const { x, y } = await panel.locator('#road').boundingBox();
    await page.mouse.move(x + 100, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + 110, y + 90);
    expect(await panel.locator('.status').textContent()).toContain('A simulated drive');
    await page.mouse.up();
    await page.mouse.down();
    await page.mouse.move(x + 170, y + 90, { steps: 10 });
    await waitForText('#intention', 'right turn');
  });

  test('the mapping form changes one signal at a time, and is reset for the next log', async () => {
    const { page, panel, waitForText, openFile, getTurnList } = await openPanel('turning');
    const { log } = simulateRoute([
      { speed: 8, radius: 20 },
      { speed: 8, radius: -30 },
    ]);
    const rows = Array.from(
      log.signals.yawRate,
      (rate, index) => `${index / 10},${rate},${log.signals.speed[index]}`,
    );
    const unitlessText = ['time (s),yaw rate,speed (m/s)', ...rows].join('\n');
    await openFile(createFile('first.csv', unitlessText));
    await waitForText('.status.failed', /yaw rate/);
    expect(await panel.locator('.status').textContent()).not.toMatch(/[a-z][A-Z]|; set /);
    await panel.getByLabel('yaw rate unit').selectOption('deg/s');
    await waitForText('.status', 'first.csv: 2 turns');
    expect(await panel.getByLabel('speed column').inputValue()).toBe('speed (m/s)');
    expect(await getTurnList()).toEqual([expect.stringContaining('left'), expect.stringContaining('right')]);
    await panel.getByRole('button', { name: 'Swap left and right' }).click();
    await waitForText('#turn-list li:first-child', 'right');

    await openFile(createFile('second.csv', unitlessText));
    await waitForText('.status.failed', /yaw rate/);
    await openFile(createFile('<b>.csv', formatDriveLog(log)));
    await waitForText('.status', '<b>.csv: 2 turns');
    await panel.locator('#road').dragTo(panel.locator('#road'), { targetPosition: { x: 10, y: 100 } });
    await page.keyboard.press('ArrowLeft');
    expect(await panel.locator('.status').textContent()).toContain('<b>.csv');
  });

  test('a saved model is used for a log, and an invalid one is named', async () => {
    const { waitForText, openFile } = await openPanel('turning');
    const drives = simulateTurns({ turns: 30, drives: 2 }).map(({ log, turns }) => ({
      log,
      turns: turns.map((turn) => ({ ...turn, label: turn.label === 'sharp' ? 'fast' : 'slow' })),
    }));
    await openFile(createFile('settings.json', '{}'));
    await waitForText('.status.failed', 'settings.json is not a model');
    await openFile([
      createFile('model.json', JSON.stringify(TurnRecognizer.fit(drives))),
      createFile('drive.csv', formatDriveLog(drives[0].log)),
    ]);
    await waitForText('#model-description', 'model.json');
    await waitForText('#turn-list', /fast.*slow|slow.*fast/);
  });

  test.skipIf(!dataDirectory)(
    'real logs get both labels and the right directions, without cross-origin isolation',
    async () => {
      const { panel, waitForText, openFile, getTurnList } = await openPanel('turning', { isIsolated: false });
      await openFile(getDataPath('vehicle/kitti/00.csv'));
      await waitForText('#model-description', "this log's own turns");
      const turns = await getTurnList();
      for (const label of ['normal', 'sharp'])
        expect(turns.filter((text) => text.includes(label)).length).toBeGreaterThan(8);

      await openFile(getDataPath('vehicle/bmw-austin.csv'));
      await waitForText('.status', 'Select the unit of the steering angle');
      expect(await panel.getByLabel('lateral acceleration sign').inputValue()).toBe('-1');
      await panel.getByLabel('steering angle unit').selectOption('deg');
      await waitForText('.status', /bmw-austin.csv: \d+ turns .* from steering angle/);
    },
  );

  test('an EEG file is cleaned and saved, with the traces on screen beside the components', async () => {
    const { page, panel, waitForText, openFile } = await openPanel('eeg', { isIsolated: false });
    await waitForText('.status', 'A simulated recording');
    const recording = simulateEeg(simulateScenes({ count: 10 }), { subject: 3, blocks: 1 });
    await openFile(createFile('mine.edf', formatEdf(recording)));
    await waitForText('.status', 'mine.edf');
    expect(await panel.locator('#components img').count()).toBe(15);

    const download = page.waitForEvent('download');
    await panel.getByRole('button', { name: 'Save the cleaned EDF' }).click();
    const saved = await parseEeg(
      (await download).suggestedFilename(),
      readFileSync(await (await download).path()),
    );
    expect(saved).toMatchObject({ channels: recording.channels, events: recording.events });
    const getPeak = ({ data }) =>
      data.data.subarray(-data.shape[1]).reduce((peak, value) => Math.max(peak, value));
    expect(getPeak(saved)).toBeLessThan(getPeak(recording) / 2);

    const blink = panel.getByRole('checkbox', { name: 'blink' }).first();
    const cleanedMarkup = await panel.locator('#traces').innerHTML();
    await blink.evaluate((element) => element.scrollIntoView({ block: 'center' }));
    await blink.uncheck();
    await expect
      .poll(() => panel.locator('#traces').innerHTML(), { timeout: 20_000 })
      .not.toBe(cleanedMarkup);
    expect((await panel.locator('#traces').boundingBox()).y).toBeLessThan(740 - 150);
    expect((await panel.locator('#traces svg').boundingBox()).width).toBeGreaterThan(250);

    const rows = range(2560).map((sample) => range(3).map((channel) => recording.data.get(channel, sample)));
    await openFile(createFile('untimed.csv', formatCsv(['Fz', 'Cz', 'Pz'], rows)));
    await waitForText('.status.failed', 'untimed.csv');
    await panel.getByLabel('Sample rate in Hz').fill('256');
    await page.keyboard.press('Tab');
    await waitForText('.status', 'untimed.csv: 10 s');

    await openFile(createFile('broken.edf', 'not a recording'));
    await waitForText('.status.failed', 'broken.edf');
    expect(await panel.getByLabel('Sample rate in Hz').inputValue()).toBe('');
  });

  test.skipIf(!dataDirectory)(
    'a .set and its .fdt open one after the other, and all 64 channels of an EDF are drawn',
    async () => {
      const { panel, waitForText, openFile } = await openPanel('eeg');
      await openFile(getDataPath('eeg/eeglab-sample/eeglab_data.set'));
      await waitForText('.status.failed', '.fdt');
      await openFile(getDataPath('eeg/eeglab-sample/eeglab_data.fdt'));
      await waitForText('.status', '32 channels');
      await openFile(getDataPath('eeg/physionet-mi/S001R04.edf'));
      await waitForText('.status', '64 channels');
      const labels = await panel.locator('#traces [aria-label="y-axis tick label"] text').allTextContents();
      expect(labels).toHaveLength(64);
      expect(labels[0]).toMatch(/^Fp/);
    },
  );

  test('a student trains without moving the focus, and a stopped run shows no earlier score', async () => {
    const { page, panel, waitForText } = await openPanel('video');
    await panel.getByLabel('Epochs').fill('2');
    await panel.locator('#train').click();
    await panel.locator('#next-clip').focus();
    await waitForText('.status', 'Trained.');
    expect(await page.evaluate(() => document.activeElement.id)).toBe('next-clip');
    expect(await panel.locator('#loss [aria-label="line"] > path').count()).toBeGreaterThanOrEqual(2);
    expect(await panel.locator('#maneuver').textContent()).toMatch(/^(left|right|normal|avoidance)$/);

    await panel.getByLabel('Epochs').fill('50');
    await panel.locator('#train').click();
    await waitForText('.status', 'Training the student');
    await panel.getByRole('button', { name: 'Stop' }).click();
    expect(await panel.locator('.status').textContent()).toMatch(/^Stop/);
    await waitForText('.status', 'Stopped.');
    expect(await panel.locator('#scores').textContent()).toBe('');
  });
});
