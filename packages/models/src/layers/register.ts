import * as tf from '@tensorflow/tfjs';
import { PositionEmbedding, SelfAttention } from './attention';
import { Conv, SpatioTemporalConv } from './conv';
import { Dense } from './dense';
import { BatchNorm, LayerNorm } from './normalization';
import { AveragePool, MaxPool } from './pooling';
import { Gru, Lstm } from './recurrent';
import {
  Activation,
  AddRelu,
  AmplifyMotion,
  Dropout,
  GlobalAveragePool,
  JoinFrames,
  SplitFrames,
} from './stateless';

const LAYER_CLASSES: tf.serialization.SerializableConstructor<tf.layers.Layer>[] = [
  Activation,
  AddRelu,
  AmplifyMotion,
  AveragePool,
  BatchNorm,
  Conv,
  Dense,
  Dropout,
  GlobalAveragePool,
  Gru,
  JoinFrames,
  LayerNorm,
  Lstm,
  MaxPool,
  PositionEmbedding,
  SelfAttention,
  SpatioTemporalConv,
  SplitFrames,
];

/** Registers this package's layers with `tf.loadLayersModel`. The builders and loaders of this package call it. */
export function registerLayers(): void {
  for (const Class of LAYER_CLASSES) tf.serialization.registerClass(Class);
}

/**
 * Returns whether `layer`, with all that it contains, comes from this package or from TensorFlow.js. Any other layer
 * may read a JavaScript value that changes between calls, which a replay would miss.
 */
export function isBuiltInLayer(layer: tf.layers.Layer): boolean {
  if (layer instanceof tf.LayersModel) return layer.layers.every(isBuiltInLayer);
  if (LAYER_CLASSES.some((Class) => Class === layer.constructor)) return true;
  // TensorFlow.js exports its layers only as factories, which are named after their classes.
  const className = layer.getClassName()?.toLowerCase();
  const { layer: wrappedLayer, cell } = layer as { layer?: tf.layers.Layer; cell?: tf.layers.Layer };
  return (
    Object.keys(tf.layers).some((factoryName) => factoryName.toLowerCase() === className) &&
    [wrappedLayer, cell].every((part) => part === undefined || isBuiltInLayer(part))
  );
}
