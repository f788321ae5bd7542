// The subset of onnx.proto that an export needs.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

/** The field numbers of each message type. */
const SCHEMA = {
  ModelProto: { irVersion: 1, producerName: 2, graph: 7, opsetImport: 8, metadataProps: 14 },
  OperatorSetIdProto: { version: 2 },
  StringStringEntryProto: { key: 1, value: 2 },
  GraphProto: { node: 1, name: 2, initializer: 5, input: 11, output: 12 },
  NodeProto: { input: 1, output: 2, name: 3, opType: 4, attribute: 5 },
  AttributeProto: { name: 1, f: 2, i: 3, s: 4, ints: 8, type: 20 },
  TensorProto: { dims: 1, dataType: 2, name: 8, rawData: 9 },
  ValueInfoProto: { name: 1, type: 2 },
  TypeProto: { tensorType: 1 },
  TensorTypeProto: { elemType: 1, shape: 2 },
  TensorShapeProto: { dim: 1 },
  Dimension: { dimValue: 1, dimParam: 2 },
} as const;

type MessageType = keyof typeof SCHEMA;

/** A plain number is encoded as an integer. */
type FieldValue = number | { float: number } | string | Uint8Array | Message;

/** A protobuf message, as field numbers and values. A repeated field has one entry per value. */
export interface Message {
  fields: [fieldNumber: number, value: FieldValue][];
}

/** The attributes of an ONNX node, by name. */
export type Attributes = Record<string, number | number[] | { float: number } | string>;

/** The values of `TensorProto.DataType`. */
export const ELEMENT_TYPES = { float32: 1, uint8: 2, int64: 7 };

/** A key of {@link ELEMENT_TYPES}. */
export type ElementType = keyof typeof ELEMENT_TYPES;

/** The values of `AttributeProto.AttributeType`. */
const ATTRIBUTE_TYPES = { float: 1, int: 2, string: 3, ints: 7 };

// The first opset with LayerNormalization. ONNX Runtime supports it from 1.13.
const OPSET_VERSION = 17;
const IR_VERSION = 8;

function createMessage<Type extends MessageType>(
  type: Type,
  values: { [Name in keyof (typeof SCHEMA)[Type]]?: FieldValue | FieldValue[] },
): Message {
  const fieldNumbers: Record<string, number> = SCHEMA[type];
  const fields = Object.entries(values as Record<string, FieldValue | FieldValue[]>).flatMap(
    ([name, value]) =>
      (Array.isArray(value) ? value : [value]).map((item): Message['fields'][number] => [
        fieldNumbers[name],
        item,
      ]),
  );
  return { fields };
}

function writeMessage(writer: BinaryWriter, { fields }: Message): BinaryWriter {
  for (const [fieldNumber, value] of fields) {
    if (typeof value === 'number') writer.tag(fieldNumber, WireType.Varint).int64(value);
    else if (typeof value === 'string') writer.tag(fieldNumber, WireType.LengthDelimited).string(value);
    else if (value instanceof Uint8Array) writer.tag(fieldNumber, WireType.LengthDelimited).bytes(value);
    else if ('float' in value) writer.tag(fieldNumber, WireType.Bit32).float(value.float);
    else writeMessage(writer.tag(fieldNumber, WireType.LengthDelimited).fork(), value).join();
  }
  return writer;
}

function createAttribute([name, value]: [string, Attributes[string]]): Message {
  if (Array.isArray(value))
    return createMessage('AttributeProto', { name, ints: value, type: ATTRIBUTE_TYPES.ints });
  if (typeof value === 'number')
    return createMessage('AttributeProto', { name, i: value, type: ATTRIBUTE_TYPES.int });
  if (typeof value === 'string')
    return createMessage('AttributeProto', { name, s: value, type: ATTRIBUTE_TYPES.string });
  return createMessage('AttributeProto', { name, f: value, type: ATTRIBUTE_TYPES.float });
}

/** Creates a node with one output, after which it is named. */
export function createNode(
  opType: string,
  inputs: string[],
  output: string,
  attributes: Attributes,
): Message {
  const attribute = Object.entries(attributes).map(createAttribute);
  return createMessage('NodeProto', { input: inputs, output, name: output, opType, attribute });
}

/** Creates a constant tensor. */
export function createTensor(name: string, data: Float32Array | BigInt64Array, shape: number[]): Message {
  const dataType = ELEMENT_TYPES[data instanceof Float32Array ? 'float32' : 'int64'];
  const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return createMessage('TensorProto', { dims: shape, dataType, name, rawData });
}

/** Describes a graph input or output of shape [batch, ...exampleShape], with a dynamic batch size. */
export function createValueInfo(name: string, type: ElementType, exampleShape: number[]): Message {
  const dimensions = [{ dimParam: 'batch' }, ...exampleShape.map((dimValue) => ({ dimValue }))];
  const shape = createMessage('TensorShapeProto', {
    dim: dimensions.map((dimension) => createMessage('Dimension', dimension)),
  });
  const tensorType = createMessage('TensorTypeProto', { elemType: ELEMENT_TYPES[type], shape });
  return createMessage('ValueInfoProto', { name, type: createMessage('TypeProto', { tensorType }) });
}

/** The fields of a `GraphProto`. */
export interface GraphFields {
  node: Message[];
  name: string;
  initializer: Message[];
  input: Message;
  output: Message[];
}

/** Encodes an ONNX file. */
export function encodeModel(graph: GraphFields, metadata: Record<string, string>): Uint8Array {
  const model = createMessage('ModelProto', {
    irVersion: IR_VERSION,
    producerName: '@mi/models',
    graph: createMessage('GraphProto', graph),
    opsetImport: createMessage('OperatorSetIdProto', { version: OPSET_VERSION }),
    metadataProps: Object.entries(metadata).map(([key, value]) =>
      createMessage('StringStringEntryProto', { key, value }),
    ),
  });
  return writeMessage(new BinaryWriter(), model).finish();
}
