import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describeValue, getErrorMessage, MiError, type Progress, readOptions, rule } from '@mi/core';
import { writeFileAtomic } from '@mi/core/node';
import { readResNetWeights } from '../files/resnet-weights';

/** Options of {@link loadPretrainedWeights}. */
export interface PretrainedOptions {
  /** By default `$MI_CACHE/models`, where `MI_CACHE` defaults to `$XDG_CACHE_HOME/mi` and then to `~/.cache/mi`. */
  cacheDirectory?: string;
  /** The download fails if no data arrives for this long. 30 by default. */
  timeoutSeconds?: number;
  /** Reports downloaded bytes. It is not called for a cached or local file. */
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

const FUNCTION_NAME = 'loadPretrainedWeights';
const WEIGHTS_FILE_NAME = 'model.safetensors';
const MODEL_ID_PATTERN = /^\w[\w.-]*\/\w[\w.-]*$/;
const WEIGHTS_EXTENSION_PATTERN = /\.(safetensors|pth?|bin|onnx)$/i;
// ResNet-152 takes 241 MB.
const MAX_DOWNLOAD_BYTES = 2 ** 30;

function getDefaultCacheDirectory(): string {
  const { MI_CACHE, XDG_CACHE_HOME } = process.env;
  return join(MI_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'mi'), 'models');
}

async function readResNetFile(path: string): Promise<Uint8Array> {
  const bytes = await readFile(path).catch((cause) => {
    throw new MiError('INVALID_FILE', FUNCTION_NAME, `cannot read ${path} (${getErrorMessage(cause)})`, {
      cause,
    });
  });
  readResNetWeights(FUNCTION_NAME, path, bytes);
  return bytes;
}

async function downloadFile(
  url: string,
  { timeoutSeconds, onProgress, signal }: PretrainedOptions & { timeoutSeconds: number },
): Promise<Uint8Array> {
  const controller = new AbortController();
  using timer = setTimeout(
    () => controller.abort(new Error(`no data for ${timeoutSeconds} s`)),
    1000 * timeoutSeconds,
  );
  const { HF_TOKEN } = process.env;
  const response = await fetch(url, {
    headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {},
    signal: AbortSignal.any(signal ? [signal, controller.signal] : [controller.signal]),
  });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    const hint = [401, 403, 404].includes(response.status)
      ? `; check that the model exists and has a ${WEIGHTS_FILE_NAME}`
      : '';
    throw new Error(`HTTP ${response.status}${hint}`);
  }
  const declaredBytes = Number(response.headers.get('content-length'));
  const chunks: Uint8Array[] = [];
  let receivedBytes = 0;
  for await (const chunk of response.body) {
    timer.refresh();
    receivedBytes += chunk.length;
    const total = Math.max(declaredBytes, receivedBytes);
    if (total > MAX_DOWNLOAD_BYTES) {
      const message = `${url} has at least ${total} bytes, which exceeds the limit of ${MAX_DOWNLOAD_BYTES} for a ResNet`;
      throw new MiError('LIMIT_EXCEEDED', FUNCTION_NAME, message);
    }
    chunks.push(chunk);
    onProgress?.({ done: receivedBytes, total });
  }
  return Buffer.concat(chunks);
}

/**
 * Loads a pretrained ResNet for `createVideoStudent` or `importResNetWeights`. A Hugging Face model is downloaded once and
 * then read from the cache, without network access. `HF_ENDPOINT`, `HF_TOKEN` and `HF_HUB_OFFLINE` are honored,
 * and so is `HTTPS_PROXY` with `NODE_USE_ENV_PROXY=1`. The cache holds `<id>/model.safetensors`.
 *
 * @param source A safetensors file, a directory with a `model.safetensors`, or a Hugging Face model id such as
 * `'timm/resnet18.a1_in1k'` or `'microsoft/resnet-50'`. An existing path takes precedence.
 * @returns The bytes of the safetensors file.
 * @throws `UNAVAILABLE` if the model is not cached and cannot be downloaded; `INVALID_FILE` for a missing file or one
 * that is not a ResNet; `LIMIT_EXCEEDED` for a download of over 1 GiB.
 */
export async function loadPretrainedWeights(
  source: string,
  options?: PretrainedOptions,
): Promise<Uint8Array> {
  rule.string().check(FUNCTION_NAME, 'source', source);
  const { cacheDirectory, ...downloadOptions } = readOptions(FUNCTION_NAME, options, {
    cacheDirectory: rule.string().default(getDefaultCacheDirectory()),
    timeoutSeconds: rule.number({ above: 0, max: 86_400 }).default(30),
    onProgress: rule.callback<PretrainedOptions['onProgress']>().optional(),
    signal: rule.signal().optional(),
  });
  const stats = await stat(source).catch(() => undefined);
  if (stats || !MODEL_ID_PATTERN.test(source) || WEIGHTS_EXTENSION_PATTERN.test(source)) {
    if (stats) return readResNetFile(stats.isDirectory() ? join(source, WEIGHTS_FILE_NAME) : source);
    const message = `${describeValue(source)} is neither an existing path nor a Hugging Face model id of the form "owner/name"`;
    throw new MiError('INVALID_FILE', FUNCTION_NAME, message);
  }

  const cachePath = join(cacheDirectory, source, WEIGHTS_FILE_NAME);
  // A corrupt cache entry is replaced, like a missing one.
  const cachedBytes = await readResNetFile(cachePath).catch(() => undefined);
  if (cachedBytes) return cachedBytes;

  const { HF_ENDPOINT, HF_HUB_OFFLINE = '' } = process.env;
  const url = `${(HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '')}/${source}/resolve/main/${WEIGHTS_FILE_NAME}`;
  let bytes: Uint8Array;
  try {
    if (/^(1|true|yes|on)$/i.test(HF_HUB_OFFLINE)) throw new Error('HF_HUB_OFFLINE is set');
    bytes = await downloadFile(url, downloadOptions);
  } catch (cause) {
    downloadOptions.signal?.throwIfAborted();
    if (cause instanceof MiError) throw cause;
    // fetch reports every network error as "fetch failed", with the reason as its cause.
    const reason = getErrorMessage(Object(cause).cause ?? cause);
    const message = `cannot download ${url} (${reason}); copy that file to ${cachePath}, or use the path of a local ResNet`;
    throw new MiError('UNAVAILABLE', FUNCTION_NAME, message, { cause });
  }
  readResNetWeights(FUNCTION_NAME, url, bytes);
  await writeFileAtomic(cachePath, bytes).catch((cause) => {
    const message = `cannot write ${cachePath} (${getErrorMessage(cause)}); set MI_CACHE to a writable directory`;
    throw new MiError('UNAVAILABLE', FUNCTION_NAME, message, { cause });
  });
  return bytes;
}
