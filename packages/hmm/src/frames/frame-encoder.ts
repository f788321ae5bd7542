import { MiError, range, rule } from '@mi/core';

/**
 * The roles of a frame's columns. A column that is listed as an input conditions the model and is not itself modeled.
 * A missing input takes its last observed value, or its center before there is one.
 */
export interface ColumnRoles {
  /**
   * The indices of the columns that drive the transitions into their frame, through a softmax. The default is none. With
   * them, a fit holds a posterior per frame and allowed transition, up to 2^28.
   */
  transitionInputs?: readonly number[];
  /** The indices of the columns on which the Gaussians' means depend linearly. The default is none. */
  emissionInputs?: readonly number[];
  /**
   * The number of previous frames on which the Gaussians' means depend linearly. The default is 0. A value is scored
   * only if its column was observed in that many previous frames; otherwise it only conditions the later frames.
   */
  autoregressiveOrder?: number;
}

/** The encoder state that is derived from the previous frames. All values are centered. */
export interface FrameHistory {
  /** The last observed value of each column. */
  heldValues: Float64Array;
  /** The observed columns of the previous frames, most recent first. */
  lags: Float64Array;
  /** The number of consecutive previous frames in which each observed column was not missing. */
  runLengths: Float64Array;
}

const MAX_AUTOREGRESSIVE_ORDER = 1000;

/** Returns the rule of a list of input columns. */
export function createInputColumnsRule() {
  return rule.array(rule.integer({ min: 0 })).optional();
}

/** Returns the rules of the {@link ColumnRoles} that only Gaussian emissions have. */
export function createRegressorRules() {
  return {
    emissionInputs: createInputColumnsRule(),
    autoregressiveOrder: rule.integer({ min: 0, max: MAX_AUTOREGRESSIVE_ORDER }).optional(),
  };
}

/** Returns the distinct input columns of `roles`, in ascending order. */
export function getInputColumns({ transitionInputs = [], emissionInputs = [] }: ColumnRoles): number[] {
  return [...new Set([...transitionInputs, ...emissionInputs])].sort((a, b) => a - b);
}

/**
 * Converts frames to the rows that the kernels read: the regressors (lags, then emission inputs), the observed
 * columns, the transition inputs, and optionally a state label. Regressors and inputs are centered and never NaN.
 */
export class FrameEncoder {
  readonly transitionInputs: readonly number[];
  readonly emissionInputs: readonly number[];
  readonly autoregressiveOrder: number;
  readonly inputColumns: readonly number[];
  readonly observedColumns: readonly number[];
  readonly regressorCount: number;
  /** The number of regressors and observed columns. */
  readonly featureCount: number;
  /** The number of values per row, without a label. */
  readonly rowLength: number;
  /** Whether rows equal frames. */
  readonly isIdentity: boolean;

  /**
   * @param columnCenters The value that is subtracted from each column where it is a regressor or an input.
   * @throws `INVALID_OPTION` for a repeated or absent input column, or if no observed column remains.
   */
  constructor(
    functionName: string,
    readonly columnCount: number,
    roles: ColumnRoles,
    readonly columnCenters: Float64Array = new Float64Array(columnCount),
  ) {
    const { transitionInputs = [], emissionInputs = [], autoregressiveOrder = 0 } = roles;
    for (const [name, columns] of Object.entries({ transitionInputs, emissionInputs })) {
      if (new Set(columns).size === columns.length && columns.every((column) => column < columnCount))
        continue;
      const message = `${name} must be distinct column indices below ${columnCount}, got [${columns.join(', ')}]`;
      throw new MiError('INVALID_OPTION', functionName, message);
    }
    this.transitionInputs = transitionInputs;
    this.emissionInputs = emissionInputs;
    this.autoregressiveOrder = autoregressiveOrder;
    this.inputColumns = getInputColumns(roles);
    this.observedColumns = range(columnCount).filter((column) => !this.inputColumns.includes(column));
    if (this.observedColumns.length === 0) {
      const message = `all ${columnCount} columns are inputs; at least one must be observed`;
      throw new MiError('INVALID_OPTION', functionName, message);
    }
    this.regressorCount = autoregressiveOrder * this.observedColumns.length + emissionInputs.length;
    this.featureCount = this.regressorCount + this.observedColumns.length;
    this.rowLength = this.featureCount + transitionInputs.length;
    this.isIdentity = this.rowLength === this.observedColumns.length;
  }

  /** The column from which each feature is taken. */
  get featureColumns(): number[] {
    const lagColumns = range(this.autoregressiveOrder).flatMap(() => this.observedColumns);
    return [...lagColumns, ...this.emissionInputs, ...this.observedColumns];
  }

  /** Returns the history at the start of a sequence. */
  createHistory(): FrameHistory {
    const observedCount = this.observedColumns.length;
    return {
      heldValues: new Float64Array(this.columnCount),
      lags: new Float64Array(this.autoregressiveOrder * observedCount),
      runLengths: new Float64Array(observedCount),
    };
  }

  /**
   * Encodes consecutive frames and advances `history`, which defaults to the start of a sequence.
   *
   * @param labels One value per frame to append to its row.
   * @returns [frameCount, rowLength], or one more column with `labels`. It may be `frames` itself.
   */
  encodeFrames(frames: Float64Array, history?: FrameHistory, labels?: Float64Array): Float64Array {
    if (this.isIdentity && !labels) return frames;
    history ??= this.createHistory();
    const frameCount = frames.length / this.columnCount;
    const stride = this.rowLength + (labels ? 1 : 0);
    const rows = new Float64Array(frameCount * stride);
    for (let frame = 0; frame < frameCount; frame++) {
      this.writeRow(frames, frame * this.columnCount, history, rows, frame * stride);
      this.advanceHistory(frames, frame * this.columnCount, history);
      if (labels) rows[frame * stride + this.rowLength] = labels[frame];
    }
    return rows;
  }

  /** Writes the row of the frame at `frameOffset` to `rows` at `rowOffset`. It does not change `history`. */
  writeRow(
    frames: Float64Array,
    frameOffset: number,
    history: FrameHistory,
    rows: Float64Array,
    rowOffset: number,
  ): void {
    const { emissionInputs, observedColumns, transitionInputs, autoregressiveOrder } = this;
    const { lags, runLengths } = history;
    let targetIndex = rowOffset;
    for (let index = 0; index < lags.length; index++) rows[targetIndex++] = lags[index];
    for (const column of emissionInputs)
      rows[targetIndex++] = this.#getCenteredValue(frames, frameOffset, column, history);
    for (let index = 0; index < observedColumns.length; index++)
      rows[targetIndex++] =
        runLengths[index] >= autoregressiveOrder ? frames[frameOffset + observedColumns[index]] : Number.NaN;
    for (const column of transitionInputs)
      rows[targetIndex++] = this.#getCenteredValue(frames, frameOffset, column, history);
  }

  /** Appends the frame at `frameOffset` to `history`. */
  advanceHistory(frames: Float64Array, frameOffset: number, history: FrameHistory): void {
    const { observedColumns } = this;
    const { heldValues, lags, runLengths } = history;
    for (let column = 0; column < heldValues.length; column++)
      heldValues[column] = this.#getCenteredValue(frames, frameOffset, column, history);
    if (lags.length === 0) return;
    for (let index = lags.length - 1; index >= observedColumns.length; index--)
      lags[index] = lags[index - observedColumns.length];
    for (let index = 0; index < observedColumns.length; index++) {
      lags[index] = heldValues[observedColumns[index]];
      runLengths[index] = Number.isNaN(frames[frameOffset + observedColumns[index]])
        ? 0
        : runLengths[index] + 1;
    }
  }

  #getCenteredValue(
    frames: Float64Array,
    frameOffset: number,
    column: number,
    { heldValues }: FrameHistory,
  ): number {
    const value = frames[frameOffset + column];
    return Number.isNaN(value) ? heldValues[column] : value - this.columnCenters[column];
  }
}
