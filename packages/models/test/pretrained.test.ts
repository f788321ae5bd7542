import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type * as tf from '@tensorflow/tfjs';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import { matchMiError } from '../../../test/matchers';
import {
  createTrainer,
  createVideoStudent,
  importResNetWeights,
  lrcn,
  readWeights,
  tcnCnn,
  type Weights,
} from '../src';
import { loadPretrainedWeights } from '../src/node';
import { transposeArray } from '../src/transpose';
import {
  createRandomArray,
  createRandomExamples,
  encodeWeights,
  perturbWeights,
  useBackend,
} from './support';

const clipShape = { frames: 2, size: 8 };
let backboneWeights: Weights;
let resNetFile: Uint8Array;

async function readBackbone(network: tf.LayersModel): Promise<Weights> {
  return new Map([...(await readWeights(network))].filter(([name]) => name.startsWith('backbone.')));
}

/** Encodes the test's ResNet-34 in PyTorch's layout. */
function encodeResNet(renameWeight = (name: string) => name): Uint8Array {
  const entries = Array.from(backboneWeights, ([name, array]) => [
    renameWeight(name.slice('backbone.'.length)),
    array.shape.length === 4 ? transposeArray(array, [3, 2, 0, 1]) : array,
  ]);
  return encodeWeights(new Map(entries));
}

beforeAll(async () => {
  await useBackend('simd');
  backboneWeights = await readBackbone(
    await perturbWeights(lrcn({ ...clipShape, width: 2, backbone: 'resnet34', seed: 2 })),
  );
  resNetFile = encodeResNet();
});

describe('importResNetWeights', () => {
  test("strips a wrapping model's prefix", async () => {
    const network = lrcn({ ...clipShape, width: 2, backbone: 'resnet34' });
    importResNetWeights(
      network,
      encodeResNet((name) => `module.${name}`),
    );
    expect(await readBackbone(network)).toEqual(backboneWeights);
  });

  test('throws SHAPE_MISMATCH for another architecture', () => {
    expect(() => importResNetWeights(lrcn({ ...clipShape, width: 2 }), resNetFile)).toThrow(
      matchMiError('SHAPE_MISMATCH', 'layer1.2'),
    );
  });

  test('throws INVALID_INPUT for a network without a backbone', () => {
    expect(() => importResNetWeights(tcnCnn({ features: 8, width: 1 }), resNetFile)).toThrow(
      matchMiError('INVALID_INPUT', 'no ResNet'),
    );
  });

  test.each([
    ['a .pth file', new TextEncoder().encode('PK\x03\x04archive/data.pkl'), 'safetensors.torch.save_file'],
    [
      'another model',
      encodeWeights(new Map([['embedding', createRandomArray([2, 2])]])),
      'not a standard ResNet',
    ],
  ])('throws INVALID_FILE for %s', (_, file, message) => {
    expect(() => importResNetWeights(lrcn({ ...clipShape, width: 2 }), file)).toThrow(
      matchMiError('INVALID_FILE', message),
    );
  });
});

describe('createVideoStudent', () => {
  test('takes the architecture and the first three stages of pretrained', async () => {
    const expected = new Map([...backboneWeights].filter(([name]) => !name.includes('layer4')));
    expect(await readBackbone(createVideoStudent({ ...clipShape, pretrained: resNetFile }))).toEqual(
      expected,
    );
  });

  test('trains the convolutions of a pretrained backbone, but not its batch norm', async () => {
    const network = createVideoStudent({ ...clipShape, pretrained: resNetFile });
    await createTrainer(network).fit(createRandomExamples(network, 4), { steps: 3 });
    for (const [name, { data }] of await readBackbone(network)) {
      const isUnchanged = data.join() === backboneWeights.get(name)?.data.join();
      expect(isUnchanged, name).toBe(/\.(bn\d|downsample\.1)\./.test(name));
    }
  });

  test('throws INVALID_OPTION for a width that conflicts with pretrained', () => {
    expect(() => createVideoStudent({ width: 8, pretrained: resNetFile })).toThrow(
      matchMiError('INVALID_OPTION', 'width (8)'),
    );
  });

  test('bounds the parameter count for large frames', () => {
    const [small, large] = [112, 224].map((size) => createVideoStudent({ size, width: 2 }).countParams());
    expect(large).toBe(small);
  });
});

describe('loadPretrainedWeights', () => {
  afterEach(() => vi.unstubAllEnvs());

  /** Serves a mock hub on loopback, and returns the requested paths and options with an empty cache. */
  async function startMockHub(respond: RequestListener = (_, response) => response.end(resNetFile)) {
    const requestedPaths: string[] = [];
    const server = createServer((request, response) => {
      requestedPaths.push(request.url!);
      respond(request, response);
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => {
      server.close().closeAllConnections();
    });
    vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    for (const name of ['HF_HUB_OFFLINE', 'HF_TOKEN']) vi.stubEnv(name, '');
    return { requestedPaths, options: { cacheDirectory: createTemporaryDirectory() } };
  }

  const expectResNetFile = (bytes: Uint8Array) => expect(Buffer.compare(bytes, resNetFile)).toBe(0);

  test('downloads once with progress, and then reads the cache', async () => {
    const { requestedPaths, options } = await startMockHub();
    const onProgress = vi.fn();
    expectResNetFile(await loadPretrainedWeights('owner/resnet', { ...options, onProgress }));
    expectResNetFile(await loadPretrainedWeights('owner/resnet', options));
    expect(requestedPaths).toEqual(['/owner/resnet/resolve/main/model.safetensors']);
    expect(onProgress).toHaveBeenLastCalledWith({ done: resNetFile.length, total: resNetFile.length });
  });

  test('replaces a corrupt cache entry', async () => {
    const { options } = await startMockHub();
    mkdirSync(join(options.cacheDirectory, 'owner/resnet'), { recursive: true });
    writeFileSync(join(options.cacheDirectory, 'owner/resnet/model.safetensors'), resNetFile.subarray(0, -8));
    expectResNetFile(await loadPretrainedWeights('owner/resnet', options));
  });

  test.each([
    [
      'a missing model',
      (_, response) => response.writeHead(404).end(),
      matchMiError('UNAVAILABLE', 'HTTP 404'),
    ],
    [
      'a stalled response',
      (_, response) => response.write('x'),
      matchMiError('UNAVAILABLE', 'no data for 0.5 s'),
    ],
    [
      'a dropped connection',
      (_, response) => response.writeHead(200, { 'content-length': 99 }).write('x', () => response.destroy()),
      matchMiError('UNAVAILABLE', 'cannot download'),
    ],
    [
      'a login page',
      (_, response) => response.end('<html>Sign in</html>'),
      matchMiError('INVALID_FILE', 'safetensors'),
    ],
    [
      'an oversized file',
      (_, response) => response.writeHead(200, { 'content-length': 2 ** 31 }).write('x'),
      matchMiError('LIMIT_EXCEEDED'),
    ],
  ])('rejects %s and caches nothing', async (_, respond, error) => {
    const { options } = await startMockHub(respond);
    await expect(loadPretrainedWeights('owner/resnet', { ...options, timeoutSeconds: 0.5 })).rejects.toEqual(
      error,
    );
    expect(readdirSync(options.cacheDirectory)).toEqual([]);
  });

  test("rejects with the signal's reason when aborted", async () => {
    const controller = new AbortController();
    const { options } = await startMockHub(() => controller.abort('canceled'));
    await expect(
      loadPretrainedWeights('owner/resnet', { ...options, signal: controller.signal }),
    ).rejects.toBe('canceled');
  });

  test('sends no request if HF_HUB_OFFLINE is set', async () => {
    const { requestedPaths, options } = await startMockHub();
    vi.stubEnv('HF_HUB_OFFLINE', '1');
    await expect(loadPretrainedWeights('owner/resnet', options)).rejects.toEqual(
      matchMiError('UNAVAILABLE', 'HF_HUB_OFFLINE'),
    );
    expect(requestedPaths).toEqual([]);
  });

  test('names MI_CACHE if the cache is not writable', async () => {
    const { options } = await startMockHub();
    writeFileSync(join(options.cacheDirectory, 'owner'), '');
    await expect(loadPretrainedWeights('owner/resnet', options)).rejects.toEqual(
      matchMiError('UNAVAILABLE', 'MI_CACHE'),
    );
  });

  test('reads a local file or directory', async () => {
    const directory = createTemporaryDirectory();
    writeFileSync(join(directory, 'model.safetensors'), resNetFile);
    expectResNetFile(await loadPretrainedWeights(directory));
    expectResNetFile(await loadPretrainedWeights(join(directory, 'model.safetensors')));
  });

  test.each(['weights/missing.safetensors', '../missing', 'resnet18'])(
    'sends no request for the missing path %s',
    async (source) => {
      const { requestedPaths, options } = await startMockHub();
      await expect(loadPretrainedWeights(source, options)).rejects.toEqual(
        matchMiError('INVALID_FILE', source),
      );
      expect(requestedPaths).toEqual([]);
    },
  );
});
