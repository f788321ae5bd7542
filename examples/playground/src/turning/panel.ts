import { getErrorMessage } from '@mi/core';
import { getElement } from '../page/elements';
import type { Panel } from '../page/panel';
import { DrivingControls } from './controls';
import { MappingForm } from './mapping-form';
import type { ModelSource } from './models';
import { Playback } from './playback';
import { replaceSignalNames } from './signal-labels';
import type { Drive, TurningApi } from './worker';

type Mode = 'example' | 'driving' | 'log';

/** Starts the panel's worker and attaches its event handlers. */
export function startPanel(panel: Panel): void {
  const worker = panel.connectWorker<TurningApi>(
    new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }),
  );
  const controls = new DrivingControls(getElement('#road'), requestDriving);
  const playback = new Playback(worker, controls);
  const mappingForm = new MappingForm(showLog);
  const mappingDetails = getElement<HTMLDetailsElement>('#mapping');
  const modelSource = getElement<HTMLSelectElement>('#model-source');
  let mode: Mode = 'example';
  let hasLog = false;

  function enqueueTask(pendingStatus: string, task: () => Promise<string>): void {
    const runTask = () =>
      task().then(replaceSignalNames, (error) => Promise.reject(replaceSignalNames(getErrorMessage(error))));
    panel.runTask(pendingStatus, runTask);
  }

  async function showDrive(newMode: Mode, drive: Promise<Drive>): Promise<string> {
    mode = newMode;
    getElement('#log-settings').hidden = mode !== 'log';
    getElement('#show-log').hidden = mode === 'log' || !hasLog;
    getElement('#steering-hint').hidden = mode === 'log';
    // The road stays visible for a drag that has just started the car.
    if (mode !== 'driving') playback.setDrive(undefined);
    playback.setDrive(await drive);
    return (await drive).description;
  }

  function startDriving(): void {
    mode = 'driving';
    controls.centerSteering();
    playback.setPaused(true);
    enqueueTask('Starting the car…', () => showDrive('driving', worker.startDriving()));
  }

  /** Switches from the example to driving, and returns whether steering input applies. It never applies to the user's log. */
  function requestDriving(): boolean {
    if (panel.section.hidden || mode === 'log') return false;
    if (mode === 'example') startDriving();
    return true;
  }

  async function recognizeLog(): Promise<string> {
    const mapping = mappingForm.getMapping();
    const unitlessSignals = Object.entries(mapping.signals).filter(([, { unit }]) => unit === undefined);
    const negatedSignals = Object.entries(mapping.signals).filter(([, { sign }]) => sign < 0);
    const hints = [
      ...unitlessSignals.map(([signal]) => `Select the unit of the ${signal} to use it.`),
      ...negatedSignals.map(([signal]) => `The ${signal} is read with right positive.`),
    ];
    try {
      const description = await showDrive(
        'log',
        worker.recognizeLog(mapping, modelSource.value as ModelSource),
      );
      mappingDetails.open ||= hints.length > 0;
      return [description, ...hints].join(' ');
    } catch (error) {
      mappingDetails.open = true;
      throw error;
    }
  }

  function showLog(): void {
    enqueueTask('Reading the log…', recognizeLog);
  }

  async function openFiles(files: File[]): Promise<string> {
    const { modelFiles = [], logFiles = [] } = Object.groupBy(files, ({ name }) =>
      /\.json$/i.test(name) ? 'modelFiles' : 'logFiles',
    );
    for (const file of modelFiles) {
      await worker.openModel(file);
      Object.assign(getElement('#model-source [value="saved"]'), {
        disabled: false,
        selected: true,
        textContent: file.name,
      });
    }
    if (logFiles.length > 0) {
      hasLog = false;
      getElement('#log-settings').hidden = getElement('#show-log').hidden = true;
      const description = await worker.openLog(logFiles);
      mappingForm.show(description);
      mappingDetails.open = false;
      hasLog = true;
    }
    return hasLog ? recognizeLog() : 'The model is loaded. Open a drive log to use it.';
  }

  const showExample = () =>
    enqueueTask('Training on simulated turns…', () => showDrive('example', worker.replayExample()));
  getElement('#watch-example').addEventListener('click', showExample);
  getElement('#take-wheel').addEventListener('click', startDriving);
  getElement('#show-log').addEventListener('click', showLog);
  modelSource.addEventListener('change', showLog);
  panel.onFiles((files) => enqueueTask('Reading…', () => openFiles(files)));
  showExample();
  playback.animate().catch((error) => panel.showError(error));
}
