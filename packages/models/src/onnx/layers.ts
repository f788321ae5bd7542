import { type Dense as DenseArray, range } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import {
  Activation,
  type AmplifyMotion,
  type AveragePool,
  type BatchNorm,
  type Conv,
  type Dense,
  type MaxPool,
  type Recurrent,
  type SelfAttention,
} from '../layers';
import { getChannelCount } from '../layers/base';
import { NORM_EPSILON } from '../ops/normalization';
import { transposeArray } from '../transpose';
import type { GraphBuilder } from './graph';

/** One layer that is being added to a graph. */
export interface LayerContext<Layer = tf.layers.Layer> {
  graph: GraphBuilder;
  layer: Layer;
  /** The names of the inputs, in the layout that the translator requires. */
  inputs: string[];
  inputShape: tf.Shape;
  /** The shape of one output example. */
  outputShape: number[];
  getWeight(name: string): DenseArray<Float32Array>;
}

/** Converts one type of layer to ONNX nodes. */
export interface Translator {
  /** The layout of the inputs and the output. `'any'` keeps that of the first input. */
  channelAxis: 'first' | 'last' | 'any';
  /** Returns the name of the output. */
  translate(context: LayerContext<never>): string;
}

function addOptionalRelu(relu: boolean, graph: GraphBuilder, x: string): string {
  return relu ? graph.addNode('Relu', [x]) : x;
}

function addOptionalResidual(graph: GraphBuilder, x: string, residual?: string): string {
  return residual === undefined ? x : graph.addNode('Add', [x, residual]);
}

function addWeights({ graph, getWeight }: LayerContext, ...names: string[]): string[] {
  return names.map((name) => graph.addArray(getWeight(name)));
}

function addLinear(context: LayerContext, x: string, prefix = ''): string {
  const [weight, bias] = addWeights(context, `${prefix}weight`, `${prefix}bias`);
  return context.graph.addNode('Add', [context.graph.addNode('MatMul', [x, weight]), bias]);
}

function translateConv(context: LayerContext<Conv>): string {
  const { graph, layer, inputs, inputShape, getWeight } = context;
  const { strides, dilations, padBefore, padAfter, relu } = layer.getAttributes(inputShape);
  const spatialRank = strides.length;
  const filter = graph.addArray(
    transposeArray(getWeight('weight'), [spatialRank + 1, spatialRank, ...range(spatialRank)]),
  );
  const bias = layer.settings.bias ? addWeights(context, 'bias') : [];
  const attributes = { strides, dilations, pads: [...padBefore, ...padAfter] };
  return addOptionalRelu(relu, graph, graph.addNode('Conv', [inputs[0], filter, ...bias], attributes));
}

function translateMaxPool({ graph, layer, inputs, inputShape }: LayerContext<MaxPool>): string {
  const { size, strides, padBefore, padAfter } = layer.getAttributes(inputShape);
  return graph.addNode('MaxPool', inputs, { kernel_shape: size, strides, pads: [...padBefore, ...padAfter] });
}

function translateBatchNorm(context: LayerContext<BatchNorm>): string {
  const { graph, layer, inputs } = context;
  const parameters = addWeights(context, 'weight', 'bias', 'running_mean', 'running_var');
  const normalized = graph.addNode('BatchNormalization', [inputs[0], ...parameters], {
    epsilon: { float: layer.epsilon },
  });
  return addOptionalRelu(layer.settings.relu, graph, addOptionalResidual(graph, normalized, inputs[1]));
}

function translateLayerNorm(context: LayerContext): string {
  const { graph, inputs } = context;
  const x = addOptionalResidual(graph, inputs[0], inputs[1]);
  return graph.addNode('LayerNormalization', [x, ...addWeights(context, 'weight', 'bias')], {
    epsilon: { float: NORM_EPSILON },
  });
}

function translateDense(context: LayerContext<Dense>): string {
  const { graph, layer, inputs } = context;
  return addOptionalRelu(layer.settings.relu, graph, addLinear(context, inputs[0]));
}

function translateAttention(context: LayerContext<SelfAttention>): string {
  const { graph, layer, inputs, inputShape } = context;
  const { heads } = layer.settings;
  const addHeadProjection = (projection: string, axes: number[]) =>
    graph.addTranspose(
      graph.addReshape(addLinear(context, inputs[0], `${projection}.`), [0, 0, heads, -1]),
      axes,
    );
  const products = graph.addNode('MatMul', [
    addHeadProjection('query', [0, 2, 1, 3]),
    addHeadProjection('key', [0, 2, 3, 1]),
  ]);
  const scores = graph.addNode('Div', [
    products,
    graph.addVector([Math.sqrt(getChannelCount(inputShape) / heads)]),
  ]);
  const attended = graph.addNode('MatMul', [
    graph.addNode('Softmax', [scores]),
    addHeadProjection('value', [0, 2, 1, 3]),
  ]);
  return addLinear(
    context,
    graph.addReshape(graph.addTranspose(attended, [0, 2, 1, 3]), [0, 0, -1]),
    'output.',
  );
}

/** Creates the translator of a recurrent layer. `gateOrder` lists PyTorch's gate indices in ONNX's order. */
function createRecurrentTranslator(opType: string, gateOrder: number[], attributes = {}) {
  return ({ graph, layer, inputs, getWeight }: LayerContext<Recurrent>): string => {
    const { units, bidirectional, output } = layer.settings;
    const suffixes = bidirectional ? ['', '_reverse'] : [''];
    /** Adds the weights `names` of all directions as one constant, with one row per unit of each gate. */
    const addStackedWeights = (...names: string[]) => {
      const arrays = suffixes.flatMap((suffix) => names.map((name) => getWeight(name + suffix)));
      const gateSize = arrays[0].data.length / gateOrder.length;
      const data = new Float32Array(arrays.length * arrays[0].data.length);
      for (const [index, array] of arrays.entries()) {
        const rows = transposeArray(array, range(array.shape.length).reverse()).data;
        for (const [targetGate, sourceGate] of gateOrder.entries())
          data.set(
            rows.subarray(sourceGate * gateSize, (sourceGate + 1) * gateSize),
            index * rows.length + targetGate * gateSize,
          );
      }
      const shape = [
        suffixes.length,
        names.length * gateOrder.length * units,
        ...arrays[0].shape.slice(0, -1),
      ];
      return graph.addArray({ data, shape });
    };
    const timeMajorOutput = graph.addNode(
      opType,
      [
        graph.addTranspose(inputs[0], [1, 0, 2]),
        addStackedWeights('weight_ih'),
        addStackedWeights('weight_hh'),
        addStackedWeights('bias_ih', 'bias_hh'),
      ],
      { hidden_size: units, direction: bidirectional ? 'bidirectional' : 'forward', ...attributes },
    );
    const sequence = graph.addReshape(graph.addTranspose(timeMajorOutput, [2, 0, 1, 3]), [0, 0, -1]);
    return output === 'last'
      ? graph.addNode('Gather', [sequence, graph.addIntegers([-1], [])], { axis: 1 })
      : sequence;
  };
}

function translatePositionEmbedding(context: LayerContext): string {
  return context.graph.addNode('Add', [context.inputs[0], ...addWeights(context, 'embedding')]);
}

function translateAddRelu({ graph, inputs }: LayerContext): string {
  return graph.addNode('Relu', [graph.addNode('Add', inputs)]);
}

function translateGlobalAveragePool({ graph, inputs }: LayerContext): string {
  return graph.addNode('Flatten', [graph.addNode('GlobalAveragePool', inputs)]);
}

function translateReshape({ graph, inputs, outputShape }: LayerContext): string {
  return graph.addReshape(inputs[0], [-1, ...outputShape]);
}

function translateConcatenate({ graph, layer, inputs }: LayerContext): string {
  return graph.addNode('Concat', inputs, { axis: layer.getConfig().axis as number });
}

function translateAmplifyMotion({ graph, layer, inputs: [x] }: LayerContext<AmplifyMotion>): string {
  const difference = graph.addNode('Sub', [x, graph.addNode('ReduceMean', [x], { axes: [1] })]);
  return graph.addNode('Add', [
    x,
    graph.addNode('Mul', [difference, graph.addVector([layer.settings.gain])]),
  ]);
}

function translateActivation({ graph, layer, inputs: [x] }: LayerContext<Activation>): string {
  if (layer.settings.function === 'elu') return graph.addNode('Elu', [x]);
  if (layer.settings.function === 'square') return graph.addNode('Mul', [x, x]);
  return graph.addNode('Log', [graph.addNode('Max', [x, graph.addVector([Activation.MIN_LOG_INPUT])])]);
}

function translateAveragePool({ graph, layer, inputs }: LayerContext<AveragePool>): string {
  return graph.addNode('AveragePool', inputs, {
    kernel_shape: [layer.settings.size],
    strides: [layer.settings.stride],
  });
}

function translatePermute({ graph, layer, inputs }: LayerContext): string {
  return graph.addTranspose(inputs[0], [0, ...(layer.getConfig().dims as number[])]);
}

/** The translator of each layer type, by class name. */
export const TRANSLATORS: Record<string, Translator | undefined> = {
  Concatenate: { channelAxis: 'last', translate: translateConcatenate },
  Flatten: { channelAxis: 'last', translate: translateReshape },
  Permute: { channelAxis: 'last', translate: translatePermute },
  Reshape: { channelAxis: 'last', translate: translateReshape },
  MiActivation: { channelAxis: 'any', translate: translateActivation },
  MiAddRelu: { channelAxis: 'any', translate: translateAddRelu },
  MiAmplifyMotion: { channelAxis: 'last', translate: translateAmplifyMotion },
  MiAveragePool: { channelAxis: 'first', translate: translateAveragePool },
  MiBatchNorm: { channelAxis: 'first', translate: translateBatchNorm },
  MiConv: { channelAxis: 'first', translate: translateConv },
  MiDense: { channelAxis: 'last', translate: translateDense },
  MiDropout: { channelAxis: 'any', translate: ({ inputs }) => inputs[0] },
  MiGlobalAveragePool: { channelAxis: 'first', translate: translateGlobalAveragePool },
  MiGru: {
    channelAxis: 'last',
    translate: /* @__PURE__ */ createRecurrentTranslator('GRU', [1, 0, 2], { linear_before_reset: 1 }),
  },
  MiJoinFrames: { channelAxis: 'last', translate: translateReshape },
  MiLayerNorm: { channelAxis: 'last', translate: translateLayerNorm },
  MiLstm: { channelAxis: 'last', translate: /* @__PURE__ */ createRecurrentTranslator('LSTM', [0, 3, 1, 2]) },
  MiMaxPool: { channelAxis: 'first', translate: translateMaxPool },
  MiPositionEmbedding: { channelAxis: 'last', translate: translatePositionEmbedding },
  MiSelfAttention: { channelAxis: 'last', translate: translateAttention },
  MiSpatioTemporalConv: { channelAxis: 'first', translate: translateConv },
  MiSplitFrames: { channelAxis: 'last', translate: translateReshape },
};
