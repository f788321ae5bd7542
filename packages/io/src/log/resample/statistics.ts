import type { ChannelValues } from '../source';
import { type RateEstimate, StepSampler } from './rate';

/** A table column with a larger fraction of empty cells is a slower signal, not one with dropouts. */
const MAX_DROPOUT_FRACTION = 0.25;

/** What the first pass records about one channel. */
export class ChannelStatistics {
  /** The number of entries, including NaN. */
  entryCount = 0;
  /** The number of entries that are not NaN. */
  valueCount = 0;
  /** The number of entries that are earlier than a preceding one. */
  reorderedCount = 0;
  min = Infinity;
  max = -Infinity;
  /** The time of the first entry, on the file's clock. */
  firstTime = Number.NaN;
  #lastTime = -Infinity;
  #isTableColumn = false;
  readonly #entrySteps = new StepSampler();
  readonly #valueSteps = new StepSampler();

  /** Whether NaN entries mean "not measured in this row" and are skipped. Otherwise they are dropouts. */
  get isSparse(): boolean {
    return this.#isTableColumn && this.entryCount - this.valueCount > MAX_DROPOUT_FRACTION * this.entryCount;
  }

  add(times: Float64Array, { values, rows }: ChannelValues, isTableColumn: boolean): void {
    this.#isTableColumn = isTableColumn;
    if (this.entryCount === 0) this.firstTime = times[rows ? rows[0] : 0];
    for (let index = 0; index < values.length && !this.#valueSteps.isFull; index++) {
      const time = times[rows ? rows[index] : index];
      if (!this.#entrySteps.isFull) this.#entrySteps.add(time);
      if (!Number.isNaN(values[index])) this.#valueSteps.add(time);
    }
    let { min, max, valueCount } = this;
    let lastTime = this.#lastTime;
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      const time = times[rows ? rows[index] : index];
      if (value < min) min = value;
      if (value > max) max = value;
      if (!Number.isNaN(value)) valueCount++;
      if (time > lastTime) lastTime = time;
      else if (time < lastTime) this.reorderedCount++;
    }
    this.min = min;
    this.max = max;
    this.valueCount = valueCount;
    this.#lastTime = lastTime;
    this.entryCount += values.length;
  }

  estimateRate(): RateEstimate | undefined {
    return (this.isSparse ? this.#valueSteps : this.#entrySteps).estimateRate();
  }
}
