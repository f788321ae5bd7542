import { MiError, type Rule, rule } from '@mi/core';
import { computeOutputSizes, type WindowAttributes } from '@mi/tfjs-common';
import { MiLayer } from './base';

/**
 * - `'same'`: half the window on each side, as in PyTorch. Unlike TensorFlow's, it does not shift with the stride.
 * - `'half'`: like `'same'`, but symmetric for an even window too, which adds one output.
 * - `'causal'`: all padding precedes the input, so that no output depends on a later input.
 * - `'cover'`: pads the end by the minimum with which the last window includes the last element.
 * - `'valid'`: no padding.
 */
export type Padding = 'same' | 'half' | 'causal' | 'cover' | 'valid';

/** One number for all spatial axes, or one per axis. */
export type PerAxis = number | number[];

/** Creates the validation rule of a {@link PerAxis} option. */
export function createPerAxisRule(): Rule<PerAxis> {
  return rule.predicate('a positive integer, or one per spatial axis', (value) =>
    [value].flat().every((entry) => Number.isInteger(entry) && (entry as number) > 0),
  );
}

/** Creates the validation rule of a `padding` option. */
export function createPaddingRule(defaultPadding: Padding): Rule<Padding> {
  return rule.oneOf<Padding>(['same', 'half', 'causal', 'cover', 'valid']).default(defaultPadding);
}

/** A layer that slides a window over the one to three spatial axes of its input. */
export abstract class WindowLayer<
  Settings extends { strides: PerAxis; padding: Padding },
> extends MiLayer<Settings> {
  /** Returns the dilated window size per spatial axis. */
  protected abstract getExtents(spatialShape: number[]): number[];

  /** Converts the option `name` to one number per spatial axis. */
  protected expandPerAxis(name: string, value: PerAxis, spatialShape: number[]): number[] {
    if (typeof value === 'number') return spatialShape.map(() => value);
    if (value.length === spatialShape.length) return value;
    const message = `${name} has ${value.length} entries, but the input has ${spatialShape.length} spatial axes`;
    throw new MiError('SHAPE_MISMATCH', this.name, message);
  }

  /** Returns the strides and the padding per spatial axis. */
  protected getWindow(spatialShape: number[]): WindowAttributes {
    const strides = this.expandPerAxis('strides', this.settings.strides, spatialShape);
    const paddings = this.getExtents(spatialShape).map((extent, axis) => {
      const remainder = spatialShape[axis] - extent;
      return {
        same: [Math.floor((extent - 1) / 2), Math.ceil((extent - 1) / 2)],
        half: [Math.floor(extent / 2), Math.floor(extent / 2)],
        causal: [extent - 1, 0],
        cover: [0, Math.max(Math.ceil(remainder / strides[axis]), 0) * strides[axis] - remainder],
        valid: [0, 0],
      }[this.settings.padding];
    });
    return {
      strides,
      padBefore: paddings.map(([before]) => before),
      padAfter: paddings.map(([, after]) => after),
    };
  }

  /** Returns the spatial shape of the output for an example of `shape`, which includes the channel axis. */
  protected inferSpatialShape(shape: number[]): number[] {
    const spatialShape = shape.slice(0, -1);
    this.assertInputShape(
      spatialShape.length >= 1 && spatialShape.length <= 3,
      'with one to three spatial axes',
      shape,
    );
    const outputSizes = computeOutputSizes(
      spatialShape,
      this.getExtents(spatialShape),
      this.getWindow(spatialShape),
    );
    this.assertInputShape(Math.min(...outputSizes) >= 1, 'at least as large as its window', shape);
    return outputSizes;
  }
}
