// MAT-files of version 7.3, which are HDF5.
import { countElements, getErrorMessage, MiError } from '@mi/core';
import type { Dataset, Entity, Group, Reference } from 'h5wasm';
import { getMaxDecodedSize, type InputFile } from '../../file/input-file';
import type { SampleType } from '../sample-types';
import { decodeCharacters, type MatStruct, type MatValue } from './mat';

const MAX_DATASET_BYTES = 2 ** 30;

let nextFileId = 0;

const isGroup = (entity: Entity | null): entity is Group => entity !== null && 'keys' in entity;
const isDataset = (entity: Entity | null): entity is Dataset => entity !== null && 'slice' in entity;

class Mat73Reader {
  #paths?: Map<string, string>;

  constructor(
    readonly file: InputFile,
    readonly root: Group,
    readonly createReference: (path: string) => Uint8Array,
  ) {}

  readStruct(group: Group): MatStruct {
    const fields = new Set(group.keys());
    const first = fields.size > 0 ? group.get([...fields][0]) : null;
    // A structure array has one array of references per field, without a MATLAB_class attribute.
    if (group === this.root || !isDataset(first) || 'MATLAB_class' in first.attrs) {
      return { length: 1, get: (name) => (fields.has(name) ? this.#readValue(group.get(name)) : undefined) };
    }
    const columns = new Map<string, Reference[]>();
    const readColumn = (name: string) => {
      if (!columns.has(name)) columns.set(name, this.#readDataset(group.get(name) as Dataset) as Reference[]);
      return columns.get(name) ?? [];
    };
    return {
      length: readColumn([...fields][0]).length,
      get: (name, index = 0) =>
        fields.has(name) ? this.#readValue(this.#resolveReference(readColumn(name)[index])) : undefined,
    };
  }

  #readValue(entity: Entity | null, isInCell = false): MatValue {
    if (isGroup(entity)) return this.readStruct(entity);
    if (!isDataset(entity)) return undefined;
    const { attrs } = entity;
    if ('MATLAB_empty' in attrs) return undefined;
    const matlabClass = attrs.MATLAB_class?.value;
    const contents = this.#readDataset(entity);
    if (matlabClass === 'cell' && !isInCell)
      return this.#readValue(this.#resolveReference((contents as Reference[])[0]), true);
    if (!ArrayBuffer.isView(contents)) return undefined;
    const type = contents.constructor.name.toLowerCase().replace(/^big|array$/g, '') as SampleType;
    const numbers = { type, bytes: this.file.context.viewAsBytes(contents as Uint8Array) };
    return matlabClass === 'char' ? decodeCharacters(this.file.context, numbers) : numbers;
  }

  #readDataset(dataset: Dataset) {
    const { shape, size } = dataset.metadata;
    const byteCount = countElements(shape ?? []) * size;
    const maxByteCount = Math.min(getMaxDecodedSize(this.file.size), MAX_DATASET_BYTES);
    if (byteCount <= maxByteCount) return dataset.value;
    const message = `${dataset.path} has ${byteCount} bytes, but the limit for this file is ${maxByteCount}; save the data set with a separate .fdt file`;
    throw this.file.context.createError(message, 'LIMIT_EXCEEDED');
  }

  /** Looks up `reference` in an index of all targets, because HDF5's own lookup scans the whole file. */
  #resolveReference(reference: Reference): Entity | null {
    const listTargets = () => (this.root.get('#refs#') as Group).keys().map((name) => `/#refs#/${name}`);
    this.#paths ??= new Map(listTargets().map((path) => [this.createReference(path).join(), path]));
    const path = this.#paths.get(reference.ref_data.join());
    if (path === undefined)
      throw this.file.context.createError(`invalid HDF5 object reference [${reference.ref_data.join(', ')}]`);
    return this.root.get(path);
  }
}

/** Calls `readVariables` with the file's variables, which are valid until it returns. */
export async function readMat73<Result>(
  file: InputFile,
  readVariables: (variables: MatStruct) => Result,
): Promise<Result> {
  const hdf5 = await import('h5wasm');
  const library = await hdf5.ready;
  const name = `mi-${nextFileId++}.mat`;
  library.FS.writeFile(name, file.read(0, file.size));
  try {
    // By default, h5wasm logs errors and continues.
    library.activate_throwing_error_handler();
    const root = new hdf5.File(name, 'r');
    try {
      const createReference = (path: string) => library.create_object_reference(root.file_id, path);
      return readVariables(new Mat73Reader(file, root, createReference).readStruct(root));
    } finally {
      root.close();
    }
  } catch (cause) {
    if (cause instanceof MiError) throw cause;
    // The message is a stack trace whose last entry has the cause.
    const [reason] = getErrorMessage(cause).split('(): ').slice(-1)[0].split('\n');
    throw file.context.createError(`HDF5 file is truncated or corrupt (${reason})`);
  } finally {
    library.FS.unlink(name);
  }
}
