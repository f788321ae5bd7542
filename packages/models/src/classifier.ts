import {
  argMax,
  type Checked,
  cloneFrozen,
  createLabelRule,
  type Envelope,
  getShape,
  type Label,
  MiError,
  type NdArray,
  readOptions,
  readSaved,
  rowsOf,
  rule,
  type SavedScaler,
  Scaler,
  type StridedArray,
  toNdArray,
} from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { RGB_CHANNEL_COUNT } from './clips/pixels';
import { ClipPreprocessor, SAVED_CLIP_PREPROCESSOR, type SavedClipPreprocessor } from './clips/preprocessor';
import { type BatchLoader, createRowLoader } from './data/dataset';
import { type Inputs, readExamples } from './data/inputs';
import { packFile, unpackFile } from './files/container';
import { getTopology, rebuildNetwork, type Topology } from './files/topology';
import { createNetworkRule, createNetworkView, getClassCount, getExampleShape } from './graph';
import { type PredictOptions, predictInBatches } from './inference/predict';
import { computeProbabilities } from './inference/probabilities';
import { InferenceSession } from './inference/session';
import { VideoStream } from './inference/stream';
import { getTrainingPriors } from './training/priors';
import { downloadWeights, getNamedVariables, type Weights } from './weights';

/** The parts of a {@link Classifier}. */
export interface ClassifierOptions<L extends Label = Label> {
  /** Its first output is the logits. Further outputs, and the layers that only they use, are not saved or exported. */
  network: tf.LayersModel;
  /** The label of each logit, in order. */
  classes: readonly L[];
  /** The preprocessing that training used: a `Scaler` for features, or a `ClipPreprocessor` for clips. */
  preprocessor?: Scaler | ClipPreprocessor;
  /** Divides the logits before the softmax, as calibration determines. 1 by default. */
  temperature?: number;
  /**
   * The class frequencies, for a network that was trained with class weights. Probabilities are multiplied by them and
   * normalized. Predicted labels are not affected, so they stay balanced. By default, the priors that undo the
   * `classWeights` with which a trainer last trained `network`.
   */
  priors?: ArrayLike<number>;
  /** Any JSON to save with the model, such as how it was trained. */
  metadata?: Record<string, unknown>;
}

/** A {@link Classifier} as JSON. */
export interface SavedClassifier extends Envelope {
  network: Topology;
  classes: Label[];
  preprocessor?: SavedScaler | SavedClipPreprocessor;
  temperature: number;
  priors?: number[];
  metadata: Record<string, unknown>;
  /** A safetensors file in base64. */
  weights: string;
}

/** Examples before preprocessing: a list of clips for a `ClipPreprocessor`, otherwise an array such as [rows, features]. */
export type RawInputs = Inputs | readonly StridedArray[];

const SAVED = { format: '@mi/models/classifier', version: 1 };

function createSavedRules() {
  return {
    network: rule.object({ className: rule.string(), config: rule.required<object>() }),
    classes: rule.array(createLabelRule()),
    preprocessor: rule.required<Envelope>().optional(),
    temperature: rule.number(),
    priors: rule.array(rule.number()).optional(),
    metadata: rule.record(),
  };
}

function assertCompatibleParts(
  functionName: string,
  { network, classes, preprocessor, priors }: ClassifierOptions,
): void {
  const classCount = getClassCount(network);
  if (classes.length !== classCount || new Set(classes).size !== classCount) {
    const message = `classes must be ${classCount} unique labels, one per logit, got ${JSON.stringify(classes)}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  if (priors && priors.length !== classCount) {
    const message = `priors must have ${classCount} entries, one per class, got ${priors.length}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  if (preprocessor === undefined) return;
  const inputShape = getExampleShape(network);
  const preprocessedShape =
    preprocessor instanceof Scaler
      ? [preprocessor.scale.length, 1].slice(0, inputShape.length)
      : [preprocessor.frames, preprocessor.size, preprocessor.size, RGB_CHANNEL_COUNT];
  if (tf.util.arraysEqual(preprocessedShape, inputShape)) return;
  const message = `preprocessor returns examples of shape [${preprocessedShape.join(', ')}], but network takes [${inputShape.join(', ')}]`;
  throw new MiError('SHAPE_MISMATCH', functionName, message);
}

/** A trained network with its class labels, preprocessing and calibration. */
export class Classifier<L extends Label = Label> implements Disposable {
  readonly network: tf.LayersModel;
  readonly classes: readonly L[];
  readonly preprocessor?: Scaler | ClipPreprocessor;
  readonly temperature: number;
  readonly priors?: readonly number[];
  readonly metadata: Record<string, unknown>;
  readonly #session: InferenceSession;
  /** `network` without its auxiliary outputs. */
  readonly #savedNetwork: tf.LayersModel;

  /** @throws `SHAPE_MISMATCH` if `classes`, `priors` or `preprocessor` do not fit `network`; `INVALID_OPTION`. */
  constructor(options: ClassifierOptions<L>) {
    const functionName = 'Classifier';
    const checked = readOptions(functionName, options, {
      network: createNetworkRule(),
      classes: rule.array(createLabelRule()),
      preprocessor: rule
        .predicate<Scaler | ClipPreprocessor>(
          'a Scaler or a ClipPreprocessor',
          (value) => value instanceof Scaler || value instanceof ClipPreprocessor,
        )
        .optional(),
      temperature: rule.number({ above: 0 }).default(1),
      priors: rule.array(rule.number({ above: 0 })).optional(),
      metadata: rule.record().default({}),
    });
    assertCompatibleParts(functionName, checked);
    const { network } = checked;
    this.network = network;
    this.classes = Object.freeze(checked.classes as L[]);
    this.preprocessor = checked.preprocessor;
    this.temperature = checked.temperature;
    this.priors = cloneFrozen(checked.priors ?? getTrainingPriors(network));
    this.metadata = structuredClone(checked.metadata);
    this.#session = new InferenceSession(network);
    this.#savedNetwork = createNetworkView(network, [network.outputs[0]]);
  }

  /**
   * Restores the result of {@link Classifier.toBytes} on the active backend.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION`.
   */
  static fromBytes(bytes: Uint8Array | ArrayBuffer): Classifier {
    const functionName = 'Classifier.fromBytes';
    const { description, weights } = unpackFile(functionName, bytes);
    return readSaved(functionName, description, SAVED, createSavedRules(), (fields) =>
      restoreClassifier(functionName, fields, weights),
    );
  }

  /**
   * Restores the result of {@link Classifier.toJSON} on the active backend.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION`.
   */
  static fromJSON(json: unknown): Classifier {
    const functionName = 'Classifier.fromJSON';
    const rules = { ...createSavedRules(), weights: rule.string() };
    return readSaved(functionName, json, SAVED, rules, ({ weights, ...fields }) =>
      restoreClassifier(
        functionName,
        fields,
        unpackFile(functionName, decodeBase64(functionName, weights)).weights,
      ),
    );
  }

  /**
   * Computes the network's outputs, without the temperature or the priors.
   *
   * @returns [exampleCount, classCount].
   * @throws `SHAPE_MISMATCH`; `NON_FINITE`; `INSUFFICIENT_DATA` without an example.
   */
  async logits(inputs: RawInputs, options?: PredictOptions): Promise<NdArray<Float32Array>> {
    const functionName = 'Classifier';
    const loader = await this.#createLoader(functionName, inputs);
    const [logits] = await predictInBatches(
      functionName,
      this.#session,
      [this.network.outputs[0]],
      loader,
      options,
    );
    return logits;
  }

  /**
   * Computes softmax(logits / temperature + ln priors).
   *
   * @returns [exampleCount, classCount], in the order of `classes`.
   * @throws The errors of {@link Classifier.logits}.
   */
  async probabilities(inputs: RawInputs, options?: PredictOptions): Promise<NdArray> {
    const logits = await this.logits(inputs, options);
    const probabilities = toNdArray(new Float64Array(logits.size), logits.shape);
    for (const [index, row] of rowsOf(logits).entries())
      probabilities.data.set(computeProbabilities(row, this), index * row.length);
    return probabilities;
  }

  /**
   * Returns the class with the highest logit for each example.
   *
   * @throws The errors of {@link Classifier.logits}.
   */
  async predict(inputs: RawInputs, options?: PredictOptions): Promise<L[]> {
    return rowsOf(await this.logits(inputs, options)).map((row) => this.classes[argMax(row)]);
  }

  /**
   * Creates a stream that classifies live video one frame at a time.
   *
   * @throws `UNAVAILABLE` unless `preprocessor` is a `ClipPreprocessor` with a duration.
   */
  stream(): VideoStream<L> {
    return new VideoStream(this);
  }

  /**
   * Serializes everything as one safetensors file, which is smaller and faster than JSON.
   *
   * @throws `NON_FINITE` if a weight is NaN or infinite.
   */
  async toBytes(): Promise<Uint8Array> {
    const weights = await downloadWeights(getNamedVariables(this.#savedNetwork));
    return packFile('Classifier.toBytes', this.#describeModel(), weights);
  }

  /** Serializes everything as JSON, with the weights in base64. It reads them synchronously, which a GPU cannot. */
  toJSON(): SavedClassifier {
    const weights: Weights = new Map();
    for (const [name, variable] of getNamedVariables(this.#savedNetwork))
      weights.set(name, { data: variable.dataSync<'float32'>().slice(), shape: variable.shape });
    return { ...this.#describeModel(), weights: packFile('Classifier.toJSON', {}, weights).toBase64() };
  }

  /** Frees the network, and the folded weights that prediction and streams use. */
  dispose(): void {
    this.network.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #describeModel(): Omit<SavedClassifier, 'weights'> {
    const { classes, preprocessor, temperature, priors, metadata } = this;
    return {
      ...SAVED,
      network: getTopology(this.#savedNetwork),
      classes: [...classes],
      ...(preprocessor && { preprocessor: preprocessor.toJSON() }),
      temperature,
      ...(priors && { priors: [...priors] }),
      metadata: structuredClone(metadata),
    };
  }

  async #createLoader(functionName: string, inputs: RawInputs): Promise<BatchLoader> {
    const { preprocessor } = this;
    if (preprocessor instanceof ClipPreprocessor) {
      const clips = rule.array(rule.required<StridedArray>()).check(functionName, 'clips', inputs);
      const load = (indices: number[]) => ({
        inputs: preprocessor.transform(indices.map((index) => clips[index])),
      });
      return { exampleCount: clips.length, load };
    }
    if (preprocessor === undefined) return createRowLoader(functionName, inputs as Inputs);
    const array = inputs instanceof tf.Tensor ? { data: await inputs.data(), shape: inputs.shape } : inputs;
    const shape = getShape(array);
    const hasChannelAxis = shape.length === 3 && shape[2] === 1;
    const rows = hasChannelAxis
      ? { data: readExamples(functionName, array).data, shape: shape.slice(0, 2) }
      : array;
    return createRowLoader(functionName, preprocessor.transform(rows as StridedArray));
  }
}

function decodeBase64(functionName: string, text: string): Uint8Array {
  try {
    return Uint8Array.fromBase64(text);
  } catch (cause) {
    throw new MiError('INVALID_MODEL', functionName, 'weights must be base64 text', { cause });
  }
}

function restoreClassifier(
  functionName: string,
  fields: Checked<ReturnType<typeof createSavedRules>>,
  weights: Weights,
): Classifier {
  const Preprocessor =
    fields.preprocessor?.format === SAVED_CLIP_PREPROCESSOR.format ? ClipPreprocessor : Scaler;
  const preprocessor = fields.preprocessor && Preprocessor.fromJSON(fields.preprocessor);
  return rebuildNetwork(
    functionName,
    fields.network,
    weights,
    (network) => new Classifier({ ...fields, network, preprocessor }),
  );
}
