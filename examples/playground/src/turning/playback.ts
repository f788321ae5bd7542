import type { Remote } from 'comlink';
import { createChart } from '../page/displays';
import { getElement, Slider } from '../page/elements';
import type { DrivingControls } from './controls';
import { showDecision, showTurnList } from './displays';
import { createHistoryPlot, createSignalPlot, HISTORY_SECONDS } from './plots';
import { Road } from './road';
import type { Drive, TurningApi } from './worker';

const FRAME_MS = 40;
// Limits the time step, so that playback does not skip ahead after the page was blocked.
const MAX_FRAME_SECONDS = 0.2;
const SEEK_LEAD_SECONDS = 1;

/** Animates a drive: the road, the decision, the charts and the position. */
export class Playback {
  readonly #worker: Remote<TurningApi>;
  readonly #controls: DrivingControls;
  readonly #road = new Road(getElement('#road'));
  readonly #position = new Slider('#position', (seconds) => `${Math.round(seconds)} s`);
  readonly #showHistory = createChart('#history');
  readonly #showOverview = createChart('#overview');
  #drive?: Drive;
  #time = 0;
  #isPaused = false;

  constructor(worker: Remote<TurningApi>, controls: DrivingControls) {
    this.#worker = worker;
    this.#controls = controls;
    getElement('#pause').addEventListener('click', () => this.setPaused(!this.#isPaused));
    this.#position.input.addEventListener('input', () => this.#seek(this.#position.value));
    addEventListener('resize', () => this.#showFrame(0));
  }

  /** Starts `drive` from its beginning. Without one, the results are hidden, so that stale ones are not shown for a new log. */
  setDrive(drive: Drive | undefined): void {
    this.#drive = drive;
    this.#time = 0;
    getElement('#drive').hidden = drive === undefined;
    getElement('#model-description').textContent = drive?.model.description ?? '';
    if (drive === undefined) return;
    const { overview, duration } = drive;
    getElement('#whole-drive').hidden = this.#position.hidden = overview === undefined;
    this.#controls.isEnabled = overview === undefined;
    this.setPaused(false);
    if (overview === undefined) return;
    this.#position.input.max = String(duration);
    this.#showOverview(createSignalPlot(overview.samples, overview.turns, [0, duration]));
    showTurnList(overview.turns, (startTime) => {
      this.#seek(Math.max(startTime - SEEK_LEAD_SECONDS, 0));
      this.#road.canvas.scrollIntoView({ block: 'nearest' });
    });
  }

  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    getElement('#pause').textContent = isPaused ? 'Resume' : 'Pause';
  }

  async animate(): Promise<never> {
    for (let previousTime = performance.now(); ; ) {
      await new Promise((resolve) =>
        setTimeout(() => requestAnimationFrame(resolve), previousTime + FRAME_MS - performance.now()),
      );
      const seconds = Math.min((performance.now() - previousTime) / 1000, MAX_FRAME_SECONDS);
      previousTime = performance.now();
      if (!this.#isPaused) await this.#showFrame(seconds);
    }
  }

  #seek(time: number): void {
    this.#time = time;
    this.#showFrame(0);
  }

  async #showFrame(elapsedSeconds: number): Promise<void> {
    const drive = this.#drive;
    if (drive === undefined || !this.#road.canvas.checkVisibility()) return;
    this.#time += elapsedSeconds;
    if (this.#time > drive.duration && elapsedSeconds > 0) this.#time = 0;
    this.#position.value = this.#time;
    const samples = await this.#worker.getRecentSamples(
      this.#time,
      HISTORY_SECONDS,
      this.#controls.updateSteering(elapsedSeconds),
    );
    if (drive !== this.#drive) return;
    this.#road.draw(samples);
    showDecision(samples[samples.length - 1].decision, drive.classes);
    this.#showHistory(createHistoryPlot(samples));
  }
}
