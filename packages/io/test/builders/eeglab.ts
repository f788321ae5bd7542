import { deflateSync } from 'node:zlib';
import * as hdf5 from 'h5wasm';
import {
  concatenateParts,
  createZeros,
  f64,
  i16,
  i32,
  MULTIPLEXED_SAMPLES,
  type Part,
  viewAsBytes,
} from './bytes';

type Struct = { [field: string]: Value };
/** A Float32Array has two rows, and an array is a structure array. */
type Value = string | number | null | Float32Array | Struct[];

/** Returns the fields of a data set with SAMPLE_ROWS at 4 Hz. */
export function createEeglabSet(changes: Struct = {}): Struct {
  return {
    nbchan: 2,
    pnts: 8,
    trials: 1,
    srate: 4,
    data: Float32Array.from(MULTIPLEXED_SAMPLES),
    chanlocs: [
      { labels: 'Fpz', type: '', X: 85, Y: 0, Z: 0 },
      { labels: 'Eye', type: 'EOG', X: 0, Y: 85, Z: 0 },
    ],
    event: [
      { type: 'größer', latency: 3, duration: 2 },
      { type: '7', latency: 5.5, duration: null },
    ],
    ...changes,
  };
}

const buildHeader = (version: number) =>
  concatenateParts('MATLAB MAT-file'.padEnd(116), createZeros(8), i16(version), 'IM');

function buildElement(kind: number, ...parts: Part[]): Buffer {
  const bytes = concatenateParts(...parts);
  const isShort = bytes.length > 0 && bytes.length <= 4;
  return isShort
    ? concatenateParts(i16(kind, bytes.length), bytes, createZeros(4 - bytes.length))
    : concatenateParts(i32(kind, bytes.length), bytes, createZeros(-bytes.length & 7));
}

function buildMatrix(value: Value, name = ''): Buffer {
  const buildArray = (matrixClass: number, shape: number[], ...contents: Part[]) =>
    buildElement(
      14,
      buildElement(6, i32(matrixClass, 0)),
      buildElement(5, i32(...shape)),
      buildElement(1, name),
      contents,
    );
  if (value === null) return buildArray(6, [0, 0], buildElement(9));
  if (typeof value === 'number') return buildArray(6, [1, 1], buildElement(9, f64(value)));
  if (typeof value === 'string')
    return buildArray(4, [1, value.length], buildElement(17, Buffer.from(value, 'utf16le')));
  if (value instanceof Float32Array)
    return buildArray(7, [2, value.length / 2], buildElement(7, viewAsBytes(value)));
  const names = Object.keys(value[0]).map((field) => field.padEnd(16, '\0'));
  const values = value.flatMap(Object.values).map((entry) => buildMatrix(entry));
  return buildArray(2, [1, value.length], buildElement(5, i32(16)), buildElement(1, names), values);
}

export function buildMat5(variables: Struct, { compressed = false } = {}): Uint8Array {
  const compress = (bytes: Uint8Array) => [i32(15, bytes.length), bytes];
  const elements = Object.entries(variables).map(([name, value]) => buildMatrix(value, name));
  return concatenateParts(
    buildHeader(0x100),
    compressed ? elements.map((bytes) => compress(deflateSync(bytes))) : elements,
  );
}

export async function buildMat73(variables: Struct): Promise<Uint8Array> {
  const { FS } = await hdf5.ready;
  const file = new hdf5.File('built.mat', 'w');
  const targets = file.create_group('#refs#');
  let referenceCount = 0;
  const writeValue = (parent: hdf5.Group, name: string, value: Value): hdf5.Dataset | hdf5.Group => {
    const createDataset = (matlabClass: string, data: hdf5.GuessableDataTypes, shape: number[]) => {
      const created = parent.create_dataset({ name, data, shape });
      created.create_attribute('MATLAB_class', matlabClass, null, `S${matlabClass.length}`);
      return created;
    };
    if (value === null || value === '') {
      const empty = createDataset('double', new BigUint64Array(2), [2]);
      empty.create_attribute('MATLAB_empty', 1);
      return empty;
    }
    if (typeof value === 'number') return createDataset('double', Float64Array.of(value), [1, 1]);
    if (typeof value === 'string')
      return createDataset(
        'char',
        Uint16Array.from(value, (letter) => letter.charCodeAt(0)),
        [value.length, 1],
      );
    if (value instanceof Float32Array) return createDataset('single', value, [value.length / 2, 2]);
    const group = parent.create_group(name);
    for (const field of Object.keys(value[0])) {
      if (value.length === 1) {
        writeValue(group, field, value[0][field]);
        continue;
      }
      const data = value.map((entry) =>
        writeValue(targets, `r${referenceCount++}`, entry[field]).create_reference(),
      );
      group.create_dataset({ name: field, data, shape: [value.length, 1] });
    }
    return group;
  };
  for (const [name, value] of Object.entries(variables)) writeValue(file, name, value);
  file.close();
  const bytes = FS.readFile('built.mat');
  FS.unlink('built.mat');
  return concatenateParts(buildHeader(0x200), createZeros(384), bytes);
}
