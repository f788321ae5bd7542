import { describeValue, getErrorMessage, MiError, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { registerLayers } from '../layers/register';
import { buildWithRollback, getNamedVariables, uploadWeights, type Weights } from '../weights';

/** A network's layers and their connections, in TensorFlow.js's serialization format. */
export interface Topology {
  className: string;
  config: object;
}

/** Returns the topology of `network` as plain JSON. */
export function getTopology(network: tf.LayersModel): Topology {
  return JSON.parse(JSON.stringify({ className: network.getClassName(), config: network.getConfig() }));
}

interface LayerEntry {
  name: string;
  className: string;
  /** The sources of the layer's inputs, per application of the layer. */
  inboundNodes: [layerName: string, applicationIndex: number][][];
}

/** Throws if a layer is unreachable, as in a corrupt file. TensorFlow.js would loop forever. */
function assertConnected(layers: LayerEntry[]): void {
  // An input layer and a nested model have an implicit first application, which `inboundNodes` does not list.
  const hasInitialOutput = ({ className }: LayerEntry) =>
    ['InputLayer', 'Model', 'Functional', 'Sequential'].includes(className);
  const applicationCounts = new Map(layers.map((layer) => [layer.name, Number(hasInitialOutput(layer))]));
  const getApplicationCount = (name: string) => applicationCounts.get(name) ?? 0;
  let pendingNodes = layers.flatMap(({ name, inboundNodes }) =>
    inboundNodes.map((sources) => ({ name, sources })),
  );
  while (pendingNodes.length > 0) {
    const blockedNodes = pendingNodes.filter(({ name, sources }) => {
      const isReady = sources.every(
        ([sourceName, applicationIndex]) => applicationIndex < getApplicationCount(sourceName),
      );
      if (isReady) applicationCounts.set(name, getApplicationCount(name) + 1);
      return !isReady;
    });
    if (blockedNodes.length === pendingNodes.length)
      throw new Error(`layer ${describeValue(blockedNodes[0].name)} is unreachable from the input`);
    pendingNodes = blockedNodes;
  }
}

function deserializeNetwork(functionName: string, { className, config }: Topology): tf.LayersModel {
  registerLayers();
  const Class = className === 'Sequential' ? tf.Sequential : tf.LayersModel;
  try {
    if (Class === tf.LayersModel) assertConnected((config as { layers: LayerEntry[] }).layers);
    // Initializes with zeros, which is faster than drawing weights that are then replaced.
    const copy = structuredClone(config) as tf.serialization.ConfigDict;
    return Class.fromConfig(Class as typeof tf.LayersModel, copy, {}, true) as tf.LayersModel;
  } catch (cause) {
    if (cause instanceof MiError) throw cause;
    const message = `the layers of ${describeValue(className)} cannot be rebuilt: ${getErrorMessage(cause).split('\n')[0]}`;
    throw new MiError('INVALID_MODEL', functionName, message, { cause });
  }
}

/** Rebuilds a network and passes it to `wrapNetwork`. If anything throws, the network is disposed. */
export function rebuildNetwork<Result>(
  functionName: string,
  topology: Topology,
  weights: Weights,
  wrapNetwork: (network: tf.LayersModel) => Result,
): Result {
  return buildWithRollback(() => {
    const network = deserializeNetwork(functionName, topology);
    for (const { dtype } of network.inputs)
      rule.oneOf(['float32', 'int32']).check(functionName, "the input's dtype", dtype);
    uploadWeights(functionName, getNamedVariables(network), weights);
    return wrapNetwork(network);
  });
}
