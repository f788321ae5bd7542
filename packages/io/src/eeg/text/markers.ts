import type { RecordingEvent } from '@mi/core';
import { isMissingValue } from '../../text/numbers';

/** Consecutive rows with one label. */
interface MarkerRun {
  label: string;
  firstSample: number;
  lastSample: number;
  rowCount: number;
}

/** Collects an event wherever a column takes a new value other than empty or 0. It lasts while the value repeats. */
export class MarkerColumn {
  readonly #runs: MarkerRun[] = [];
  #current?: MarkerRun;
  #previousText = '';

  /** Adds the value of a row. `sample` is the index of that row's sample, or of the next one if it has none. */
  add(text: string, sample: number): void {
    if (text !== this.#previousText) {
      this.#previousText = text;
      const isEmpty = isMissingValue(text) || /^0+([.,]0*)?$/.test(text);
      const label = text.replace(/^(-?\d+)[.,]0+$/, '$1').replaceAll('\u00a0', ' ');
      if (isEmpty) this.#current = undefined;
      else if (label !== this.#current?.label) {
        this.#current = { label, firstSample: sample, lastSample: sample, rowCount: 0 };
        this.#runs.push(this.#current);
      }
    }
    if (!this.#current) return;
    this.#current.lastSample = sample;
    this.#current.rowCount++;
  }

  /** Returns the events. `getTime` converts a sample index to seconds. */
  toEvents(getTime: (sample: number) => number, sampleRate: number): RecordingEvent[] {
    return this.#runs.map(({ label, firstSample, lastSample, rowCount }) => {
      const onset = getTime(firstSample);
      return { onset, duration: rowCount > 1 ? getTime(lastSample) + 1 / sampleRate - onset : 0, label };
    });
  }
}
