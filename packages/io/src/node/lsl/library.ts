import { promisify } from 'node:util';
import { getErrorMessage, MiError } from '@mi/core';

/** An opaque liblsl object. */
export type Handle = unknown;

/** An `int32_t *` through which liblsl returns an error code. */
type ErrorCodePointer = Int32Array;

/** The part of liblsl's C API that this package calls. Functions that block run on a worker thread. */
export interface Lsl {
  getClock(): number;
  createResolver(property: string, value: string, forgetAfterSeconds: number): Handle;
  getResolverResults(resolver: Handle, results: Handle[], capacity: number): number;
  destroyResolver(resolver: Handle): void;
  createInfo(
    name: string,
    type: string,
    channelCount: number,
    rate: number,
    format: number,
    id: string,
  ): Handle;
  destroyInfo(info: Handle): void;
  getName(info: Handle): string;
  getChannelCount(info: Handle): number;
  getSampleRate(info: Handle): number;
  getFormat(info: Handle): number;
  getDescription(info: Handle): Handle;
  getChild(element: Handle, name: string): Handle;
  getNextSibling(element: Handle, name: string): Handle;
  getChildText(element: Handle, name: string): string;
  createInlet(info: Handle, bufferSeconds: number, maxChunkLength: number, recover: number): Handle;
  destroyInlet(inlet: Handle): void;
  setPostprocessing(inlet: Handle, flags: number): number;
  fetchFullInfo(inlet: Handle, timeoutSeconds: number, error: ErrorCodePointer): Promise<Handle>;
  fetchTimeCorrection(inlet: Handle, timeoutSeconds: number, error: ErrorCodePointer): Promise<number>;
  openStream(inlet: Handle, timeoutSeconds: number, error: ErrorCodePointer): Promise<void>;
  pullChunk(
    inlet: Handle,
    values: Float64Array,
    timestamps: Float64Array,
    valueCapacity: number,
    timestampCapacity: number,
    timeoutSeconds: number,
    error: ErrorCodePointer,
  ): number;
  createOutlet(info: Handle, chunkLength: number, bufferLength: number): Handle;
  destroyOutlet(outlet: Handle): void;
  pushText(outlet: Handle, sample: string[], timestamp: number): number;
}

/** liblsl's `cft_string`. */
export const STRING_FORMAT = 3;

const DEFAULT_LIBRARY_NAMES: Record<string, string> = { darwin: 'liblsl.dylib', win32: 'lsl.dll' };

async function bindLibrary(path: string): Promise<Lsl> {
  const library = (await import('koffi')).default.load(path);
  const bind = (declaration: string) => library.func(declaration);
  const bindAsync = (declaration: string) => promisify(bind(declaration).async) as never;
  return {
    getClock: bind('double lsl_local_clock()'),
    createResolver: bind('void *lsl_create_continuous_resolver_byprop(str, str, double)'),
    getResolverResults: bind('int32_t lsl_resolver_results(void *, _Out_ void **, uint32_t)'),
    destroyResolver: bind('void lsl_destroy_continuous_resolver(void *)'),
    createInfo: bind('void *lsl_create_streaminfo(str, str, int32_t, double, int, str)'),
    destroyInfo: bind('void lsl_destroy_streaminfo(void *)'),
    getName: bind('str lsl_get_name(void *)'),
    getChannelCount: bind('int32_t lsl_get_channel_count(void *)'),
    getSampleRate: bind('double lsl_get_nominal_srate(void *)'),
    getFormat: bind('int lsl_get_channel_format(void *)'),
    getDescription: bind('void *lsl_get_desc(void *)'),
    getChild: bind('void *lsl_child(void *, str)'),
    getNextSibling: bind('void *lsl_next_sibling_n(void *, str)'),
    getChildText: bind('str lsl_child_value_n(void *, str)'),
    createInlet: bind('void *lsl_create_inlet(void *, int32_t, int32_t, int32_t)'),
    destroyInlet: bind('void lsl_destroy_inlet(void *)'),
    setPostprocessing: bind('int32_t lsl_set_postprocessing(void *, uint32_t)'),
    fetchFullInfo: bindAsync('void *lsl_get_fullinfo(void *, double, int32_t *)'),
    fetchTimeCorrection: bindAsync('double lsl_time_correction(void *, double, int32_t *)'),
    openStream: bindAsync('void lsl_open_stream(void *, double, int32_t *)'),
    pullChunk: bind('ulong lsl_pull_chunk_d(void *, double *, double *, ulong, ulong, double, int32_t *)'),
    createOutlet: bind('void *lsl_create_outlet(void *, int32_t, int32_t)'),
    destroyOutlet: bind('void lsl_destroy_outlet(void *)'),
    pushText: bind('int32_t lsl_push_sample_strt(void *, const char **, double)'),
  };
}

let loadedLibrary: Lsl | undefined;

/**
 * Loads liblsl from the path in `MI_LSL_LIBRARY`, or else through the system's loader.
 *
 * @throws `UNAVAILABLE` if koffi or liblsl is missing.
 */
export async function loadLsl(functionName: string): Promise<Lsl> {
  const path = process.env.MI_LSL_LIBRARY ?? DEFAULT_LIBRARY_NAMES[process.platform] ?? 'liblsl.so';
  try {
    loadedLibrary ??= await bindLibrary(path);
    return loadedLibrary;
  } catch (cause) {
    const message = `cannot load ${path} (${getErrorMessage(cause)}); Lab Streaming Layer requires the npm package koffi and liblsl (conda-forge has it), with the library's path in MI_LSL_LIBRARY`;
    throw new MiError('UNAVAILABLE', functionName, message, { cause });
  }
}
