import { countElements } from '@mi/core';
import type { WindowAxis, WindowInfo } from '@mi/tfjs-common';

const UNIT_AXIS: WindowAxis = {
  inputSize: 1,
  outputSize: 1,
  filterSize: 1,
  stride: 1,
  dilation: 1,
  padBefore: 0,
};

/** Returns the product of one field over all spatial axes. */
export function multiplyOverAxes({ axes }: WindowInfo, field: keyof WindowAxis): number {
  return countElements(axes.map((axis) => axis[field]));
}

/**
 * Describes a sliding window to a shader, padded to three axes. Each field of {@link WindowAxis} becomes a WGSL
 * function that returns a `vec3i`, such as `getInputSize()`.
 */
export function describeWindow({ axes }: WindowInfo): {
  constants: Record<string, number>;
  declarations: string;
} {
  const paddedAxes = [UNIT_AXIS, UNIT_AXIS, UNIT_AXIS, ...axes].slice(-3);
  const fields = Object.keys(UNIT_AXIS) as (keyof WindowAxis)[];
  const declareGetter = (field: string) =>
    `fn get${field[0].toUpperCase()}${field.slice(1)}() -> vec3i {
      return vec3i(args.${field}0, args.${field}1, args.${field}2);
    }`;
  return {
    constants: Object.fromEntries(
      fields.flatMap((field) => paddedAxes.map((axis, index) => [`${field}${index}`, axis[field]])),
    ),
    declarations: `
      ${fields.map(declareGetter).join('\n')}
      // Returns the coordinates within a block of the given size as xyz, and the index of the block as w.
      fn unflatten(index: i32, size: vec3i) -> vec4i {
        let row = divide(index, size.z);
        let plane = divide(row, size.y);
        let block = divide(plane, size.x);
        return vec4i(plane - block * size.x, row - plane * size.y, index - row * size.z, block);
      }
      fn flatten(coordinates: vec3i, block: i32, size: vec3i) -> i32 {
        return ((block * size.x + coordinates.x) * size.y + coordinates.y) * size.z + coordinates.z;
      }
      fn isInside(coordinates: vec3i, size: vec3i) -> bool { return all(vec3u(coordinates) < vec3u(size)); }`,
  };
}
