import { type Dense, type Label, MiError, Scaler } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { Classifier } from '../classifier';
import { MAX_PIXEL_VALUE } from '../clips/pixels';
import { createNetworkRule, getClassCount, getExampleShape, listActivations } from '../graph';
import { Conv } from '../layers';
import { downloadWeights, getNamedVariables, type Weights } from '../weights';
import { GraphBuilder, type GraphValue } from './graph';
import { type LayerContext, TRANSLATORS } from './layers';
import { createValueInfo, ELEMENT_TYPES, type ElementType, encodeModel } from './protobuf';

const FUNCTION_NAME = 'exportOnnx';
const INPUT_NAME = 'input';

/** The type and example shape of the file's input, and the name of its preprocessed value. */
interface GraphInput {
  type: ElementType;
  shape: number[];
  preprocessed: string;
}

function addPreprocessing(
  graph: GraphBuilder,
  shape: number[],
  preprocessor: Classifier['preprocessor'],
): GraphInput {
  if (preprocessor === undefined) return { type: 'float32', shape, preprocessed: INPUT_NAME };
  const addStandardization = (x: string, offset: readonly number[], scale: readonly number[]) =>
    graph.addNode('Div', [graph.addNode('Sub', [x, graph.addVector(offset)]), graph.addVector(scale)]);
  if (preprocessor instanceof Scaler) {
    const scaled = addStandardization(INPUT_NAME, preprocessor.offset, preprocessor.scale);
    return {
      type: 'float32',
      shape: shape.slice(0, 1),
      preprocessed: graph.addReshape(scaled, [-1, ...shape]),
    };
  }
  const pixels = graph.addNode('Cast', [INPUT_NAME], { to: ELEMENT_TYPES.float32 });
  const toPixelScale = (fractions: readonly number[]) =>
    fractions.map((fraction) => MAX_PIXEL_VALUE * fraction);
  const preprocessed = addStandardization(
    pixels,
    toPixelScale(preprocessor.mean),
    toPixelScale(preprocessor.deviation),
  );
  return { type: 'uint8', shape, preprocessed };
}

/** Reads the weights, with each convolution's replaced by the dense filter and the bias that it applies. */
async function readEffectiveWeights(network: tf.LayersModel): Promise<Weights> {
  const convWeights = tf.tidy(() => {
    const tensors: tf.NamedTensorMap = {};
    for (const layer of network.layers.filter((layer) => layer instanceof Conv)) {
      const [filter, bias] = layer.computeFilterAndBias();
      tensors[`${layer.name}.weight`] = filter.clone();
      if (bias) tensors[`${layer.name}.bias`] = bias.clone();
    }
    return tensors;
  });
  const tensors = new Map<string, tf.Tensor>([...getNamedVariables(network), ...Object.entries(convWeights)]);
  return downloadWeights(tensors).finally(() => tf.dispose(convWeights));
}

/** Adds every layer that the logits depend on, and returns their name. */
function addNetwork(
  graph: GraphBuilder,
  network: tf.LayersModel,
  weights: Weights,
  inputName: string,
): string {
  const [input] = network.inputs;
  const values = new Map([[input, { name: inputName, rank: input.shape.length, channelsFirst: false }]]);
  const getValue = (tensor: tf.SymbolicTensor) => values.get(tensor) as GraphValue;
  for (const activation of listActivations(network)) {
    const { sourceLayer: layer, inputs, shape } = activation;
    const translator = TRANSLATORS[layer.getClassName()];
    if (translator === undefined) {
      const message = `"${layer.name}" is a ${layer.getClassName()} layer, which cannot be exported; build the network from the layers of @mi/models`;
      throw new MiError('UNSUPPORTED_FORMAT', FUNCTION_NAME, message);
    }
    const { channelAxis, translate } = translator;
    const channelsFirst = channelAxis === 'any' ? getValue(inputs[0]).channelsFirst : channelAxis === 'first';
    graph.prefix = layer.name;
    const context: LayerContext = {
      graph,
      layer,
      inputs: inputs.map((source) => graph.convertLayout(getValue(source), channelsFirst)),
      inputShape: inputs[0].shape,
      outputShape: shape.slice(1) as number[],
      getWeight: (name) => weights.get(`${layer.name}.${name}`) as Dense<Float32Array>,
    };
    values.set(activation, {
      name: translate(context as LayerContext<never>),
      rank: shape.length,
      channelsFirst,
    });
  }
  return getValue(network.outputs[0]).name;
}

/**
 * Exports a network or a classifier as an ONNX model (opset 17) with a dynamic batch size.
 *
 * @param model A network's file takes the network's input. A classifier's file includes its standardization,
 * temperature and priors, and has `classes` and `preprocessor` as JSON metadata. It takes unscaled float32 features,
 * [batch, features], or uint8 RGB, [batch, frames, size, size, 3]; frame sampling and resizing are not included.
 * @returns The file, with the input `input` and the outputs `logits` and `probabilities`.
 * @throws `UNSUPPORTED_FORMAT` for a layer that is not from this package; `INVALID_INPUT`.
 */
export async function exportOnnx<L extends Label>(
  model: tf.LayersModel | Classifier<L>,
): Promise<Uint8Array> {
  const classifier = model instanceof Classifier ? model : undefined;
  const network = classifier?.network ?? createNetworkRule().check(FUNCTION_NAME, 'model', model);
  const { classes, preprocessor, temperature = 1, priors } = classifier ?? {};
  const graph = new GraphBuilder();
  const { type, shape, preprocessed } = addPreprocessing(graph, getExampleShape(network), preprocessor);
  const output = addNetwork(graph, network, await readEffectiveWeights(network), preprocessed);
  const logits = graph.addNode('Identity', [output], {}, 'logits');
  const scaled = graph.addNode('Div', [logits, graph.addVector([temperature])]);
  const calibrated = priors ? graph.addNode('Add', [scaled, graph.addVector(priors.map(Math.log))]) : scaled;
  const probabilities = graph.addNode('Softmax', [calibrated], {}, 'probabilities');

  const metadata = Object.entries({ classes, preprocessor }).filter(([, value]) => value);
  return encodeModel(
    {
      node: graph.nodes,
      name: network.name,
      initializer: graph.initializers,
      input: createValueInfo(INPUT_NAME, type, shape),
      output: [logits, probabilities].map((name) =>
        createValueInfo(name, 'float32', [getClassCount(network)]),
      ),
    },
    Object.fromEntries(metadata.map(([key, value]) => [key, JSON.stringify(value)])),
  );
}
