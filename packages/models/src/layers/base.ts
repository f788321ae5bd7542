import {
  type Checked,
  childSeed,
  countElements,
  createSeedRule,
  MiError,
  type Rule,
  type Rules,
  readOptions,
  rule,
} from '@mi/core';
import type { StatisticUpdate } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { type DropoutSeed, drawUniformTensor } from '../ops/random';

/** The options that every layer takes. */
export interface LayerOptions {
  name?: string;
  /** Determines the initial weights, or the dropout masks. */
  seed?: number;
  /** If false, the layer is frozen: training changes neither its weights nor its statistics. */
  trainable?: boolean;
  /** The shape of one example, for the first layer of a `tf.sequential` model. */
  inputShape?: number[];
}

/** A layer's own options, with defaults applied. */
export type LayerSettings<Options> = Required<Omit<Options, keyof LayerOptions>>;

/** Returns the tensors cached under `key`, and computes them on first use. They must not share data with a variable. */
export type ConstantCache = (key: object, compute: () => tf.Tensor[]) => tf.Tensor[];

/** The keyword arguments that a model passes to each layer. */
export interface ForwardContext {
  training?: boolean;
  /** Set by the trainer, so that a dropout mask depends on the step and not on earlier calls. */
  dropoutSeeds?: Map<tf.layers.Layer, DropoutSeed>;
  /** Set by the trainer, which applies these updates only if the loss is finite, and disposes their tensors. */
  statisticUpdates?: StatisticUpdate[];
  /** Set in inference, where a backend may keep constant filters in a packed layout. */
  getConstants?: ConstantCache;
}

/** Initial weights: a constant, or the bound of a uniform distribution around zero. */
type Initialization = { constant: number } | { bound: number };

type Initializer = Parameters<tf.layers.Layer['addWeight']>[3];

// With its gradient and Adam's two moments, a weight of this size fills half of WebAssembly's address space.
const MAX_WEIGHT_SIZE = 2 ** 27;

function createLayerRules() {
  return {
    name: rule.string().optional(),
    seed: createSeedRule(),
    trainable: rule.boolean().optional(),
    inputShape: rule.array(rule.integer({ min: 1 })).optional(),
    batchInputShape: rule.required<tf.Shape>().optional(),
    dtype: rule.oneOf(['float32']).optional(),
  };
}

/** A layer with validated options and seeded weights. Shapes in its protected methods omit the batch axis. */
export abstract class MiLayer<Settings extends object = object> extends tf.layers.Layer {
  readonly settings: Settings;
  readonly seed: number;
  readonly #typeName: string;
  readonly #parameters = new Map<string, tf.LayerVariable>();

  protected constructor(
    typeName: string,
    options: LayerOptions | undefined,
    rules: { [Key in keyof Settings]: Rule<Settings[Key]> },
  ) {
    const checked = readOptions(typeName, options, { ...createLayerRules(), ...(rules as Rules) });
    const { name, seed, trainable, inputShape, batchInputShape, dtype, ...settings } = checked as Checked<
      ReturnType<typeof createLayerRules>
    >;
    super({ name, trainable, inputShape, batchInputShape, dtype });
    this.settings = settings as Settings;
    this.seed = seed;
    this.#typeName = typeName;
  }

  static override fromConfig<Layer extends tf.serialization.Serializable>(
    Class: tf.serialization.SerializableConstructor<Layer>,
    { customObjects: _, ...config }: tf.serialization.ConfigDict,
  ): Layer {
    return new Class(config);
  }

  /** Creates the weights for examples of `inputShape`. */
  protected createParameters(_inputShape: number[]): void {}

  /** Returns the shape of one output example. */
  protected inferExampleShape(inputShape: number[]): number[] {
    return inputShape;
  }

  protected abstract forward(inputs: tf.Tensor[], context: ForwardContext): tf.Tensor;

  /** Returns the variable of the weight `name`, such as `'weight'` or `'bias'`. */
  getParameter(name: string): tf.Variable {
    return this.#parameters.get(name)?.read() as tf.Variable;
  }

  override build(shapes: tf.Shape | tf.Shape[]): void {
    this.createParameters(getFirstExampleShape(shapes));
    this.built = true;
  }

  override computeOutputShape(shapes: tf.Shape | tf.Shape[]): tf.Shape {
    return [null, ...this.inferExampleShape(getFirstExampleShape(shapes))];
  }

  override call(inputs: tf.Tensor | tf.Tensor[], context: ForwardContext = {}): tf.Tensor {
    return tf.tidy(() => this.forward(Array.isArray(inputs) ? inputs : [inputs], context));
  }

  override getConfig(): tf.serialization.ConfigDict {
    const definedSettings = Object.entries(this.settings).filter(([, value]) => value !== undefined);
    return { ...super.getConfig(), ...Object.fromEntries(definedSettings), seed: this.seed };
  }

  /** Creates the weight `name`, whose random initial values are determined by the layer's seed and `name`. */
  protected addParameter(
    name: string,
    shape: number[],
    initialization: Initialization,
    trainable = true,
  ): void {
    if (countElements(shape) > MAX_WEIGHT_SIZE) {
      const message = `"${this.name}" requires a weight of shape [${shape.join(', ')}], which exceeds ${MAX_WEIGHT_SIZE} values; reduce the width or the input size`;
      throw new MiError('LIMIT_EXCEEDED', this.#typeName, message);
    }
    const apply = () =>
      'bound' in initialization
        ? drawUniformTensor(shape, initialization.bound, childSeed(this.seed, name))
        : tf.fill(shape, initialization.constant, 'float32');
    const initializer = { apply } as unknown as Initializer;
    this.#parameters.set(name, this.addWeight(name, shape, 'float32', initializer, undefined, trainable));
  }

  /** Returns the weight `name` for use as a filter. In inference it is a copy, since variables are updated in place. */
  protected getFilter(
    name: string,
    { getConstants }: ForwardContext,
  ): { filter: tf.Tensor; constantFilter: boolean } {
    const variable = this.getParameter(name);
    if (getConstants === undefined) return { filter: variable, constantFilter: false };
    return { filter: getConstants(variable, () => [tf.mul(variable, 1)])[0], constantFilter: true };
  }

  /** Whether the layer belongs to a model in which no trainable weight precedes it. */
  protected get isFirstLayer(): boolean {
    // The iteration also visits the layers that it adds.
    const visited = new Set<tf.layers.Layer>([this]);
    for (const { inboundNodes } of visited) {
      for (const source of inboundNodes.flatMap((node) => node.inboundLayers)) {
        if (source.trainableWeights.length > 0) return false;
        visited.add(source);
      }
    }
    return this.inboundNodes.length > 0;
  }

  /** Throws `SHAPE_MISMATCH` unless `isValid`. `expected` completes "requires an input". */
  protected assertInputShape(isValid: boolean, expected: string, inputShape: number[]): void {
    if (isValid) return;
    const message = `"${this.name}" requires an input ${expected}, got [batch, ${inputShape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', this.#typeName, message);
  }
}

/** Returns the shape of one example of a layer's first input. */
function getFirstExampleShape(shapes: tf.Shape | tf.Shape[]): number[] {
  const shape = Array.isArray(shapes[0]) ? shapes[0] : shapes;
  return shape.slice(1) as number[];
}

/** Returns the length of the last axis. */
export function getChannelCount(shape: tf.Shape): number {
  return shape[shape.length - 1] as number;
}
