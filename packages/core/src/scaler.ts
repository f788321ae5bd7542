import { type Array2d, type NdArray, toDense, toNdArray } from './arrays';
import { MiError } from './errors';
import { readOptions, rule } from './rules';
import { type Envelope, readSaved } from './saved';
import { argMax, mean } from './statistics';

/** The options of {@link Scaler.fit}. */
export interface ScalerOptions {
  /** `'standard'` (the default) gives mean 0 and variance 1; `'minMax'` gives the range 0 to 1. */
  method?: 'standard' | 'minMax';
}

/** The JSON form of a {@link Scaler}: format `@mi/core/scaler`, version 1. */
export interface SavedScaler extends Envelope {
  offset: number[];
  scale: number[];
}

const ENVELOPE = { format: '@mi/core/scaler', version: 1 };

// A smaller scale, relative to the offset, is rounding error.
const MIN_RELATIVE_SCALE = 1e-13;

function computeStandardParameters(column: Float64Array): [offset: number, scale: number] {
  const center = mean(column);
  return [center, Math.sqrt(mean(column.map((value) => (value - center) ** 2)))];
}

function computeMinMaxParameters(column: Float64Array): [offset: number, scale: number] {
  const minValue = column.reduce((low, value) => Math.min(low, value));
  return [minValue, column[argMax(column)] - minValue];
}

/** Maps each column to (value - offset) / scale. A constant column is only shifted. */
export class Scaler {
  readonly offset: readonly number[];
  readonly scale: readonly number[];

  private constructor(offset: number[], scale: number[]) {
    this.offset = Object.freeze(offset);
    this.scale = Object.freeze(scale);
  }

  /** Fits to `rows`, which is [rows, columns]. */
  static fit(rows: Array2d, options?: ScalerOptions): Scaler {
    const functionName = 'Scaler.fit';
    const { method } = readOptions(functionName, options, {
      method: rule.oneOf(['standard', 'minMax']).default('standard'),
    });
    const { data, shape } = toDense(functionName, 'rows', rows, { rank: 2 });
    const [rowCount, columnCount] = shape;
    if (rowCount === 0) throw new MiError('INSUFFICIENT_DATA', functionName, 'rows must have at least 1 row');

    const column = new Float64Array(rowCount);
    const offsets: number[] = [];
    const scales: number[] = [];
    for (let index = 0; index < columnCount; index++) {
      for (let row = 0; row < rowCount; row++) column[row] = data[row * columnCount + index];
      const [offset, scale] =
        method === 'standard' ? computeStandardParameters(column) : computeMinMaxParameters(column);
      if (!Number.isFinite(scale)) {
        throw new MiError(
          'NON_FINITE',
          functionName,
          `the spread of column ${index} overflows; use smaller units`,
        );
      }
      offsets.push(offset);
      scales.push(scale > MIN_RELATIVE_SCALE * Math.abs(offset) ? scale : 1);
    }
    return new Scaler(offsets, scales);
  }

  /**
   * Restores a scaler.
   *
   * @throws `INVALID_MODEL`
   */
  static fromJSON(json: unknown): Scaler {
    const functionName = 'Scaler.fromJSON';
    const rules = { offset: rule.array(rule.number()), scale: rule.array(rule.number({ above: 0 })) };
    return readSaved(functionName, json, ENVELOPE, rules, ({ offset, scale }) => {
      if (offset.length === scale.length) return new Scaler(offset, scale);
      throw new MiError(
        'SHAPE_MISMATCH',
        functionName,
        `scale must have the length of offset (${offset.length}), got ${scale.length}`,
      );
    });
  }

  /**
   * Scales [rowCount, columnCount] values.
   *
   * @throws `SHAPE_MISMATCH` or `NON_FINITE`
   */
  transform(rows: Array2d): NdArray {
    return this.#mapValues('Scaler.transform', rows, (value, offset, scale) => (value - offset) / scale);
  }

  /** Inverts {@link Scaler.transform}. */
  inverse(rows: Array2d): NdArray {
    return this.#mapValues('Scaler.inverse', rows, (value, offset, scale) => value * scale + offset);
  }

  /** Returns the offsets and scales as plain JSON. */
  toJSON(): SavedScaler {
    return { ...ENVELOPE, offset: [...this.offset], scale: [...this.scale] };
  }

  #mapValues(
    functionName: string,
    rows: Array2d,
    mapValue: (value: number, offset: number, scale: number) => number,
  ): NdArray {
    const { data, shape } = toDense(functionName, 'rows', rows, { rank: 2 });
    // Frozen arrays are slow to index.
    const [offset, scale] = [Float64Array.from(this.offset), Float64Array.from(this.scale)];
    const columnCount = offset.length;
    if (shape[0] > 0 && shape[1] !== columnCount) {
      throw new MiError(
        'SHAPE_MISMATCH',
        functionName,
        `rows must have ${columnCount} columns, as when fitted, got ${shape[1]}`,
      );
    }
    const mapped = new Float64Array(data.length);
    for (let start = 0; start < data.length; start += columnCount) {
      for (let index = 0; index < columnCount; index++) {
        mapped[start + index] = mapValue(data[start + index], offset[index], scale[index]);
      }
    }
    return toNdArray(mapped, [shape[0], columnCount]);
  }
}
