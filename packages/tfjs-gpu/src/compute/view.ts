import { computeStrides } from '@mi/tfjs-common';
import { getScalarType, type Operand } from '../program/operand';
import { type Binding, unroll } from '../program/shader';

/** An operand that is indexed by the axes of an iteration space: `offset + sum(coordinates * strides)`. */
export interface View {
  operand: Operand;
  strides: number[];
  offset: number;
}

/** Returns `source` as a view of rank `rank`. An operand is broadcast as in NumPy. */
export function toView(source: Operand | View, rank: number): View {
  if ('strides' in source) return source;
  const shape = [...new Array<number>(rank - source.shape.length).fill(1), ...source.shape];
  const strides = computeStrides(shape).map((stride, axis) => (shape[axis] === 1 ? 0 : stride));
  return { operand: source, strides, offset: 0 };
}

/** WGSL that accesses `laneCount` consecutive positions of a view along the last axis. */
export interface ViewAccessor {
  name: string;
  /** The scalar type, or its four-lane vector type. */
  valueType: string;
  bindings: Record<string, Binding>;
  integers: Record<string, number>;
  /** An expression of `valueType`. */
  load(coordinates: string[]): string;
  /** A statement. */
  store(coordinates: string[], value: string): string;
}

/** Generates the loads and stores of a view, with 16-byte accesses where it is contiguous and aligned. */
export function createViewAccessor(
  name: string,
  { operand, strides, offset }: View,
  laneCount: 1 | 4,
  access: Binding['access'],
): ViewAccessor {
  const scalarType = getScalarType(operand);
  const valueType = laneCount === 4 ? `vec4<${scalarType}>` : scalarType;
  const lastAxis = strides.length - 1;
  const isVectorized =
    laneCount === 4 &&
    strides[lastAxis] === 1 &&
    [offset, ...strides.slice(0, -1)].every((value) => value % 4 === 0);
  const hasScalarLanes = laneCount === 4 && !isVectorized;
  const getElement = (coordinates: string[], lane = 0) => {
    const terms = coordinates.map((coordinate, axis) => `${coordinate} * args.${name}Stride${axis}`);
    const index = `args.${name}Offset + ${terms.join(' + ')}`;
    if (isVectorized) return `${name}Data[(${index}) >> 2]`;
    return `${name}Data[${index}${lane > 0 ? ` + ${lane} * args.${name}Stride${lastAxis}` : ''}]`;
  };
  return {
    name,
    valueType,
    bindings: { [`${name}Data`]: { operand, elementType: isVectorized ? valueType : scalarType, access } },
    integers: Object.fromEntries([
      [`${name}Offset`, offset],
      ...strides.map((stride, axis) => [`${name}Stride${axis}`, stride]),
    ]),
    load(coordinates) {
      if (!hasScalarLanes) return getElement(coordinates);
      const distinctLaneCount = strides[lastAxis] === 0 ? 1 : 4;
      return `${valueType}(${unroll(distinctLaneCount, (lane) => getElement(coordinates, lane), ', ')})`;
    },
    store: (coordinates, value) =>
      hasScalarLanes
        ? unroll(4, (lane) => `${getElement(coordinates, lane)} = ${value}[${lane}];`)
        : `${getElement(coordinates)} = ${value};`,
  };
}

/** Operands or views by WGSL name. Undefined entries are ignored. */
export type NamedSources = Record<string, Operand | View | undefined>;

/** Converts the defined entries of `sources` to views of rank `rank`. */
export function toNamedViews(sources: NamedSources | undefined, rank: number): [string, View][] {
  return Object.entries(sources ?? {}).flatMap(([name, source]) =>
    source ? [[name, toView(source, rank)]] : [],
  );
}

/** Returns the bindings and integer arguments of all `accessors`. */
export function mergeAccessors(accessors: ViewAccessor[]): Pick<ViewAccessor, 'bindings' | 'integers'> {
  return {
    bindings: Object.assign({}, ...accessors.map(({ bindings }) => bindings)),
    integers: Object.assign({}, ...accessors.map(({ integers }) => integers)),
  };
}
