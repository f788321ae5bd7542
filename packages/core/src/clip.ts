import { type Dense, isStrided, type NdArray, toTypedDense } from './arrays';
import { MiError } from './errors';

/** Video as RGB bytes, [frames, height, width, 3]. */
export type Clip = NdArray<Uint8Array>;

/** Validates pixels like `toDense`, and returns them as bytes. Throws `INVALID_INPUT` for other values, such as 0.5. */
export function toDenseBytes(
  functionName: string,
  name: string,
  input: unknown,
  rank: number | number[],
): Dense<Uint8Array> {
  const readBytes = (bytes: unknown) =>
    toTypedDense(Uint8Array, functionName, name, bytes, { rank, values: 'any' });
  if (isStrided(input)) {
    const { data, shape, stride, offset } = input;
    if (data instanceof Uint8Array) return readBytes(input);
    if (data instanceof Uint8ClampedArray)
      return readBytes({
        data: new Uint8Array(data.buffer, data.byteOffset, data.length),
        shape,
        stride,
        offset,
      });
  }
  const values = toTypedDense(Float32Array, functionName, name, input, { rank });
  const invalidValue = values.data.find((value) => value !== (value & 0xff));
  if (invalidValue === undefined) return readBytes(values);
  const message = `${name} must contain integers from 0 to 255, got ${invalidValue}; pass pixels unscaled`;
  throw new MiError('INVALID_INPUT', functionName, message);
}
