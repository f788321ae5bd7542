// Small shapes would all select one method, so each method is made the cheapest in turn.
import { Random, range } from '@mi/core';
import { useSimdBackend } from '@mi/tfjs-backend';
import { afterEach, describe, expect, test, vi } from 'vitest';
import type { ConvolutionMethod } from '../src/compute/convolution/method';
import { patchesMethod } from '../src/compute/convolution/patches';
import { positionsMethod } from '../src/compute/convolution/positions';
import { slidingMethod } from '../src/compute/convolution/sliding';
import { winogradMethod } from '../src/compute/convolution/winograd';
import {
  createConvolutionCase,
  drawInteger,
  drawItem,
  evaluatePrograms,
  expectAgreementWithCpu,
  expectResultsClose,
  expectThreadIndependence,
  type KernelCase,
} from './support';

afterEach(() => vi.restoreAllMocks());

interface Layer {
  inputShape: number[];
  filterSizes: number[];
  outputChannelCount: number;
  strides?: number[];
  dilations?: number[];
}

function drawLayer(random: Random, isStrided: boolean): Layer {
  const filterSizes = isStrided
    ? range(drawInteger(random, 1, 3)).map(() => drawInteger(random, 1, 3))
    : drawItem(random, [[3], [3], [3, 3], [3, 3], [3, 1], [2, 3, 3], [1, 3, 3], [3, 1, 1]]);
  const is3d = filterSizes.length === 3;
  const minChannelCount = isStrided ? 1 : 8;
  return {
    inputShape: [
      drawInteger(random, 1, 2),
      ...filterSizes.map(() => drawInteger(random, 1, is3d ? 3 : 6)),
      drawInteger(random, minChannelCount, 10),
    ],
    filterSizes,
    outputChannelCount: drawInteger(random, minChannelCount, is3d ? 9 : 18),
    strides: filterSizes.map(() => (isStrided ? drawInteger(random, 1, 3) : 1)),
    dilations: filterSizes.map(() => (is3d ? 1 : drawItem(random, [1, 1, 2]))),
  };
}

function createLayerCase(
  random: Random,
  { inputShape, filterSizes, outputChannelCount, ...layer }: Layer,
): KernelCase {
  const { strides = filterSizes.map(() => 1), dilations = filterSizes.map(() => 1) } = layer;
  const margins = filterSizes.map((size, axis) => (size - 1) * dilations[axis]);
  const padBefore = margins.map((margin) => drawInteger(random, 0, margin));
  const padAfter = margins.map((margin, axis) => margin - padBefore[axis] + (margin && random.integer(2)));
  return createConvolutionCase(random, inputShape, [...filterSizes, inputShape.at(-1)!, outputChannelCount], {
    strides,
    dilations,
    padBefore,
    padAfter,
  });
}

function createPrograms(layers: Layer[], side: keyof KernelCase) {
  return layers.map((layer, seed) => () => createLayerCase(new Random(seed), layer)[side]());
}

/** Makes `method` the cheapest wherever it applies. Returns a spy that counts its filter gradients. */
function preferMethod(method: ConvolutionMethod) {
  vi.restoreAllMocks();
  const { estimateCost } = method;
  vi.spyOn(method, 'estimateCost').mockImplementation((...args) =>
    estimateCost(...args) < Infinity ? 1 : Infinity,
  );
  return vi.spyOn(method, 'computeFilterGradient');
}

const MANY_CHANNELS_LAYER = { inputShape: [1, 3, 133], filterSizes: [3], outputChannelCount: 270 };
const TEMPORAL_LAYER = { inputShape: [2, 3, 2, 3, 4], filterSizes: [3, 1, 1], outputChannelCount: 5 };
const MANY_SLABS_LAYER = { inputShape: [6, 180, 8], filterSizes: [3], outputChannelCount: 8, dilations: [2] };

describe('convolution methods', () => {
  test.each([
    ['patches', patchesMethod, true, [MANY_CHANNELS_LAYER, MANY_SLABS_LAYER]],
    ['positions', positionsMethod, true, [MANY_CHANNELS_LAYER, TEMPORAL_LAYER]],
    ['Winograd', winogradMethod, false, [MANY_CHANNELS_LAYER, MANY_SLABS_LAYER]],
  ])('%s matches cpu', async (_, method, isStrided, largeLayers) => {
    const spy = preferMethod(method);
    const layers = [...range(20).map((seed) => drawLayer(new Random(seed), isStrided)), ...largeLayers];
    await expectAgreementWithCpu(
      createPrograms(layers, 'computeFused'),
      createPrograms(layers, 'computeReference'),
    );
    expect(spy.mock.calls.length).toBeGreaterThan(layers.length);
  });

  test('sliding matches cpu', async () => {
    const spy = preferMethod(slidingMethod);
    const layers = range(12).map((seed): Layer => {
      const random = new Random(seed);
      const inputShape = [
        drawInteger(random, 1, 5),
        seed === 0 ? 300 : drawInteger(random, 2, 20),
        drawInteger(random, 1, 9),
      ];
      return {
        inputShape,
        filterSizes: [drawInteger(random, 2, 9)],
        outputChannelCount: drawInteger(random, 1, 40),
        strides: [drawInteger(random, 1, 3)],
      };
    });
    await expectAgreementWithCpu(
      createPrograms(layers, 'computeFused'),
      createPrograms(layers, 'computeReference'),
    );
    expect(spy).toHaveBeenCalledTimes(2 * layers.length);
  });

  // These are too slow on cpu. They have packed weights, shared inputs and weights that are transformed per item.
  const smallMapLayers: Layer[] = [
    { inputShape: [3, 4, 4, 144], filterSizes: [3, 3], outputChannelCount: 128 },
    { inputShape: [2, 3, 3, 3, 75], filterSizes: [3, 3, 3], outputChannelCount: 77 },
    { inputShape: [40, 5, 6, 130], filterSizes: [3, 3], outputChannelCount: 150 },
  ];
  const largeBatchLayer = { inputShape: [125, 2, 2, 256], filterSizes: [3, 3], outputChannelCount: 256 };
  const longSequenceLayer = {
    inputShape: [4, 300, 64],
    filterSizes: [3],
    outputChannelCount: 96,
    dilations: [4],
  };

  test.each([
    ['positions', positionsMethod, smallMapLayers],
    ['Winograd', winogradMethod, [...smallMapLayers, longSequenceLayer, largeBatchLayer]],
  ])('%s matches patches on large layers', async (_, method, layers) => {
    const programs = createPrograms(layers, 'computeFused');
    await useSimdBackend({ threads: 1 });
    preferMethod(patchesMethod);
    const expected = await evaluatePrograms(programs);
    const spy = preferMethod(method);
    expectResultsClose(await expectThreadIndependence(programs), expected);
    expect(spy).toHaveBeenCalledTimes(2 * layers.length);
  });
});
