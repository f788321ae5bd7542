import type { EegOptions } from '@mi/io';
import { createChart } from '../page/displays';
import { createElement, getElement, Slider } from '../page/elements';
import type { Panel } from '../page/panel';
import { isCompanionFile } from './companions';
import { createSpectraPlot, createTracesPlot } from './plots';
import type { Component, EegApi, Overview } from './worker';

const TRACE_SECONDS = 8;
const DOWNLOAD_TIMEOUT_MS = 60_000;

function createComponentCheckbox({ component, artifact, reason, map }: Component): HTMLElement {
  const checkbox = createElement('input', { type: 'checkbox', value: String(component) });
  checkbox.checked = artifact !== null;
  const image = map
    ? createElement('img', { alt: '', src: `data:image/svg+xml,${encodeURIComponent(map)}` })
    : '';
  return createElement(
    'label',
    { title: reason },
    image,
    checkbox,
    ` IC ${component}`,
    createElement('small', {}, artifact ?? ''),
  );
}

function getReadOptions(form: HTMLFormElement): EegOptions {
  const fields = new FormData(form);
  return {
    unit: (fields.get('unit') || undefined) as EegOptions['unit'],
    sampleRate: Number(fields.get('sampleRate')) || undefined,
    stream: (fields.get('stream') || undefined) as EegOptions['stream'],
  };
}

/** Starts the panel's worker and attaches its event handlers. */
export function startPanel(panel: Panel): void {
  const worker = panel.connectWorker<EegApi>(
    new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }),
  );
  const [showTraces, showSpectra] = ['#traces', '#spectra'].map(createChart);
  const traceStart = new Slider('#trace-start', (seconds) => `${seconds} s`);
  const componentList = getElement('#components');
  const readingDetails = getElement<HTMLDetailsElement>('#eeg-reading');
  const readingForm = getElement<HTMLFormElement>('form', readingDetails);
  const saveButton = getElement<HTMLButtonElement>('#save-eeg');

  const drawTraces = async () =>
    showTraces(createTracesPlot(await worker.getTraces(traceStart.value, TRACE_SECONDS)));

  async function removeSelectedComponents(): Promise<void> {
    const selectedComponents = Array.from(
      componentList.querySelectorAll<HTMLInputElement>(':checked'),
      ({ value }) => Number(value),
    );
    showSpectra(createSpectraPlot(await worker.removeComponents(selectedComponents)));
    await drawTraces();
  }

  const showRecording = (loadOverview: () => Promise<Overview>) =>
    panel.runTask('Filtering, and finding components…', async () => {
      const { description, seconds, components } = await loadOverview();
      componentList.replaceChildren(...components.map(createComponentCheckbox));
      traceStart.input.max = String(Math.max(0, Math.floor(seconds - TRACE_SECONDS)));
      traceStart.value = 0;
      await removeSelectedComponents();
      saveButton.disabled = false;
      return description;
    });

  function showSimulation(): void {
    readingDetails.hidden = true;
    showRecording(() => worker.simulateRecording());
  }

  function showFiles(files: File[]): void {
    if (!files.every(isCompanionFile)) readingForm.reset();
    readingDetails.hidden = false;
    const options = getReadOptions(readingForm);
    showRecording(() =>
      worker.openFiles(files, options).catch((error) => {
        readingDetails.open = true;
        throw error;
      }),
    );
  }

  async function saveCleanedRecording(): Promise<string> {
    const file = await worker.exportEdf();
    const link = createElement('a', { download: file.name, href: URL.createObjectURL(file) });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_TIMEOUT_MS);
    return `Saved ${file.name}.`;
  }

  saveButton.addEventListener('click', () => panel.runTask('Saving…', saveCleanedRecording));
  componentList.addEventListener('change', removeSelectedComponents);
  traceStart.input.addEventListener('input', drawTraces);
  getElement('#simulate-eeg').addEventListener('click', showSimulation);
  readingForm.addEventListener('change', () => showFiles([]));
  readingForm.addEventListener('submit', (event) => event.preventDefault());
  panel.onFiles(showFiles);
  showSimulation();
}
