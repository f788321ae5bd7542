import { MiError, readOptions, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import {
  Activation,
  AveragePool,
  BatchNorm,
  Conv,
  type ConvOptions,
  Dropout,
  SpatioTemporalConv,
} from '../layers';
import { chain, createNetworkRules, defineNetwork, type NetworkOptions } from './scope';

/** Options of the raw-EEG builders. Their input is [batch, channels, samples], standardized to about unit variance. */
export interface RawEegModelOptions extends NetworkOptions {
  /** The number of electrodes. */
  channels: number;
  /** The number of samples per trial: at least 31 for EEGNet, and `kernelSize` + 74 for ShallowConvNet. */
  samples: number;
  /** The number of temporal filters. By default 8 for EEGNet, and 40 for ShallowConvNet. */
  width?: number;
  /**
   * The length of the temporal filters in samples. By default 64 for EEGNet, which is 0.5 s at 128 Hz, and 25 for
   * ShallowConvNet, which is 0.1 s at 250 Hz.
   */
  kernelSize?: number;
  /** Whether the network has dropout. True by default. */
  dropout?: boolean;
}

/** Builds a network that maps [batch, channels, samples] to logits. */
export type RawEegModelBuilder = (options: RawEegModelOptions) => tf.LayersModel;

const EEGNET = {
  depthMultiplier: 2,
  separableKernelSize: 16,
  poolSizes: [4, 8],
  dropoutRate: 0.25,
  epsilon: 1e-3,
  minSampleCount: 31,
};
const SHALLOW_CONV_NET = { poolSize: 75, poolStride: 15, dropoutRate: 0.5 };

function readRawEegOptions(
  functionName: string,
  options: RawEegModelOptions,
  defaults: { width: number; kernelSize: number },
) {
  return readOptions(functionName, options, {
    ...createNetworkRules(),
    channels: rule.integer({ min: 1, max: 4096 }),
    samples: rule.integer({ min: 1, max: 1_000_000 }),
    width: rule.integer({ min: 1, max: 256 }).default(defaults.width),
    kernelSize: rule.integer({ min: 1, max: 4096 }).default(defaults.kernelSize),
    dropout: rule.boolean().default(true),
  });
}

function assertSampleCount(functionName: string, sampleCount: number, minSampleCount: number): void {
  if (sampleCount >= minSampleCount) return;
  const message = `samples must be at least ${minSampleCount}, the receptive field of the network's filters and pooling, got ${sampleCount}`;
  throw new MiError('INVALID_OPTION', functionName, message);
}

/**
 * Builds EEGNet (Lawhern et al. 2018, "EEGNet: a compact convolutional neural network for EEG-based brain-computer
 * interfaces"), with the layers and layer names of braindecode's `EEGNet`.
 *
 * @returns A network that maps [batch, channels, samples] to logits.
 * @throws `INVALID_OPTION`; `UNKNOWN_OPTION`.
 */
export function eegNet(options: RawEegModelOptions): tf.LayersModel {
  const functionName = 'eegNet';
  const { channels, samples, width, kernelSize, dropout, ...networkOptions } = readRawEegOptions(
    functionName,
    options,
    { width: 8, kernelSize: 64 },
  );
  const { depthMultiplier, separableKernelSize, poolSizes, dropoutRate, epsilon, minSampleCount } = EEGNET;
  assertSampleCount(functionName, samples, minSampleCount + (kernelSize % 2));
  const filters = depthMultiplier * width;
  return defineNetwork('EEGNet', [channels, samples], networkOptions, (input, scope) => {
    const createConv = (name: string, convOptions: ConvOptions) =>
      new Conv({ padding: 'half', bias: false, initializer: 'glorot', ...convOptions, ...scope.layer(name) });
    // The momentum stays at 0.1. With braindecode's 0.01, the statistics lag for hundreds of steps.
    const createNorm = (name: string) => new BatchNorm({ epsilon, ...scope.layer(name) });
    const createPoolingBlock = (index: number) => [
      createNorm(`bnorm_${index}`),
      ...(index === 1
        ? [tf.layers.reshape({ targetShape: [samples + 1 - (kernelSize % 2), filters], name: 'squeeze' })]
        : []),
      new Activation({ function: 'elu', ...scope.layer(`elu_${index}`) }),
      new AveragePool({ size: poolSizes[index - 1], ...scope.layer(`pool_${index}`) }),
      new Dropout({ rate: dropout ? dropoutRate : 0, ...scope.layer(`drop_${index}`) }),
    ];
    return chain(
      input,
      tf.layers.reshape({ targetShape: [channels, samples, 1], name: 'expand' }),
      createConv('conv_temporal', { filters: width, kernelSize: [1, kernelSize] }),
      createNorm('bnorm_temporal'),
      createConv('conv_spatial', {
        filters,
        kernelSize: [channels, 1],
        padding: 'valid',
        depthwise: true,
        maxNorm: 1,
      }),
      ...createPoolingBlock(1),
      createConv('conv_separable_depth', { filters, kernelSize: separableKernelSize, depthwise: true }),
      createConv('conv_separable_point', { filters, kernelSize: 1 }),
      ...createPoolingBlock(2),
      tf.layers.flatten({ name: 'flatten' }),
    );
  });
}

/**
 * Builds ShallowConvNet (Schirrmeister et al. 2017, "Deep learning with convolutional neural networks for EEG decoding
 * and visualization"), a trainable log band power, with the layers of braindecode's `ShallowFBCSPNet`.
 *
 * @returns A network that maps [batch, channels, samples] to logits.
 * @throws `INVALID_OPTION`; `UNKNOWN_OPTION`.
 */
export function shallowConvNet(options: RawEegModelOptions): tf.LayersModel {
  const functionName = 'shallowConvNet';
  const { channels, samples, width, kernelSize, dropout, ...networkOptions } = readRawEegOptions(
    functionName,
    options,
    { width: 40, kernelSize: 25 },
  );
  const { poolSize, poolStride, dropoutRate } = SHALLOW_CONV_NET;
  assertSampleCount(functionName, samples, kernelSize + poolSize - 1);
  return defineNetwork('ShallowConvNet', [channels, samples], networkOptions, (input, scope) =>
    chain(
      input,
      tf.layers.permute({ dims: [2, 1], name: 'transpose' }),
      new SpatioTemporalConv({
        filters: width,
        kernelSize,
        padding: 'valid',
        ...scope.layer('conv_time_spat'),
      }),
      new BatchNorm(scope.layer('bnorm')),
      new Activation({ function: 'square', ...scope.layer('square') }),
      new AveragePool({ size: poolSize, stride: poolStride, ...scope.layer('pool') }),
      new Activation({ function: 'safeLog', ...scope.layer('log') }),
      new Dropout({ rate: dropout ? dropoutRate : 0, ...scope.layer('drop') }),
      tf.layers.flatten({ name: 'flatten' }),
    ),
  );
}

/** The networks for raw EEG, by name. */
export const rawEegModels = { EEGNet: eegNet, ShallowConvNet: shallowConvNet } satisfies Record<
  string,
  RawEegModelBuilder
>;

/** A key of {@link rawEegModels}. */
export type RawEegModelName = keyof typeof rawEegModels;
