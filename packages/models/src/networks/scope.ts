import { childSeed, createSeedRule, readOptions, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { Dense } from '../layers';
import { registerLayers } from '../layers/register';
import { buildWithRollback } from '../weights';

/** A namespace for the layers of a block. It assigns their names, and derives their seeds from those. */
export class Scope {
  constructor(
    readonly seed: number,
    readonly prefix = '',
  ) {}

  /** Returns a nested scope, whose layer names start with `name` and a dot. */
  within(name: string | number): Scope {
    return new Scope(this.seed, `${this.prefix}${name}.`);
  }

  /** Returns the `name` and `seed` options of one layer. */
  layer(name: string | number): { name: string; seed: number } {
    return { name: this.prefix + name, seed: childSeed(this.seed, this.prefix + name) };
  }
}

/**
 * Applies `layers` in sequence.
 *
 * @param input The input of the first layer; a list for a layer with several.
 * @returns The output of the last layer.
 */
export function chain(
  input: tf.SymbolicTensor | tf.SymbolicTensor[],
  ...layers: tf.layers.Layer[]
): tf.SymbolicTensor {
  return layers.reduce((x, layer) => layer.apply(x) as tf.SymbolicTensor, input) as tf.SymbolicTensor;
}

/** The options that every builder takes. */
export interface NetworkOptions {
  /** The number of classes. 4 by default. */
  classes?: number;
  /** Determines the initial weights. 1 by default. */
  seed?: number;
  /** Initializes the last layer to zero, which helps a student that is trained on nearly uniform soft labels. */
  zeroOutput?: boolean;
}

/** Creates the validation rules of {@link NetworkOptions}. */
export function createNetworkRules() {
  return {
    classes: rule.integer({ min: 2, max: 100_000 }).default(4),
    seed: createSeedRule(),
    zeroOutput: rule.boolean().default(false),
  };
}

/**
 * Builds a classification network.
 *
 * @param name The model's name, which error messages also use.
 * @param shape The shape of one example.
 * @param body Maps the input to [batch, featureCount]. A dense layer named `output` then computes the logits.
 * @throws `SHAPE_MISMATCH` for a layer that does not fit its input; `LIMIT_EXCEEDED` for a weight of over 2^27 values;
 * `INVALID_OPTION`.
 */
export function defineNetwork(
  name: string,
  shape: number[],
  options: NetworkOptions,
  body: (input: tf.SymbolicTensor, scope: Scope) => tf.SymbolicTensor,
): tf.LayersModel {
  const { classes, seed, zeroOutput } = readOptions(name, options, createNetworkRules());
  registerLayers();
  const scope = new Scope(seed);
  const input = tf.input({ shape, name: 'input' });
  const initializer = zeroOutput ? 'zeros' : 'default';
  const output = new Dense({ units: classes, initializer, ...scope.layer('output') });
  const logits = buildWithRollback(() => chain(body(input, scope), output));
  return tf.model({ name, inputs: input, outputs: logits });
}
