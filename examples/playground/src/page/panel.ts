import { getErrorMessage } from '@mi/core';
import { type Remote, wrap } from 'comlink';
import { getElement } from './elements';

/** What the three panels share: a worker, a status line, and file input. */
export class Panel {
  readonly #status: HTMLElement;
  #lastTask = Promise.resolve();

  constructor(readonly section: HTMLElement) {
    this.#status = getElement('.status', section);
  }

  connectWorker<Api>(worker: Worker): Remote<Api> {
    worker.addEventListener('error', ({ message }) => this.showError(message ?? 'The worker did not start.'));
    return wrap<Api>(worker);
  }

  showStatus(text: string): void {
    this.#status.textContent = text;
    this.#status.classList.remove('failed');
  }

  showError(error: unknown): void {
    this.#status.textContent = getErrorMessage(error);
    this.#status.classList.add('failed');
  }

  /**
   * Shows `pendingStatus`, then the status that `task` returns, or its error. Tasks run in order, so that the page and
   * the worker always have the same data.
   */
  runTask(pendingStatus: string, task: () => Promise<string>): Promise<void> {
    this.#lastTask = this.#lastTask
      .then(async () => {
        this.showStatus(pendingStatus);
        this.showStatus(await task());
      })
      .catch((error) => this.showError(error));
    return this.#lastTask;
  }

  /** Calls `onOpen` with files that are selected, or dropped anywhere on the panel. */
  onFiles(onOpen: (files: File[]) => void): void {
    const { section } = this;
    const openFiles = (files?: FileList | null) => files?.length && onOpen([...files]);
    for (const input of section.querySelectorAll<HTMLInputElement>('input[type="file"]'))
      input.addEventListener('change', () => {
        openFiles(input.files);
        // Otherwise choosing the same file again would do nothing.
        input.value = '';
      });
    section.addEventListener('dragover', (event) => {
      event.preventDefault();
      section.classList.add('dropping');
    });
    section.addEventListener('dragleave', () => section.classList.remove('dropping'));
    section.addEventListener('drop', (event) => {
      event.preventDefault();
      section.classList.remove('dropping');
      openFiles(event.dataTransfer?.files);
    });
  }
}
