import { countElements } from '@mi/core';
import type { ProgramBuilder } from '../../program/builder';
import { getChannelCount, type Operand, reshapeOperand } from '../../program/operand';
import { DEFAULT_WORKGROUP_SIZE, unroll } from '../../program/shader';
import { createElementwiseShader, type Elementwise, emitElementwise } from '../elementwise';
import { emitInverseScale, isMixedPrecision } from './gradient-scale';
import { getVectorSize } from './problem';

/** A matrix whose rows are zero-padded to whole 16-byte vectors. */
export interface PackedFactor {
  data: Operand;
  vectorsPerRow: number;
  /** A scalar that undoes the scaling of `data`, if it was scaled. */
  inverseScale?: Operand;
}

function emitPacking(
  builder: ProgramBuilder,
  x: Operand,
  isHalf: boolean,
  inverseScale?: Operand,
): PackedFactor {
  const vectorSize = getVectorSize(isHalf);
  const [rowCount, channelCount] = x.shape;
  const vectorsPerRow = Math.ceil(channelCount / vectorSize);
  const vectorCount = rowCount * vectorsPerRow;
  const data = builder.allocate([vectorCount, 4]);
  const isAligned = channelCount % 4 === 0;
  const loadLane = (lane: number) =>
    `select(0.0, xData[start + min(channel + ${lane}, args.channelCount - 1)], channel + ${lane} < args.channelCount)`;
  builder.dispatch({
    label: `Pack ${isHalf ? 'f16' : 'f32'} [${x.shape}]`,
    bindings: {
      xData: { operand: x, elementType: isAligned ? 'vec4f' : 'f32', access: 'read' },
      packed: { operand: data, elementType: isHalf ? 'vec4u' : 'vec4f', access: 'write' },
      ...(inverseScale && { inverseScale: { operand: inverseScale, elementType: 'f32', access: 'read' } }),
    },
    integers: { vectorCount, vectorsPerRow, channelCount },
    workgroupSize: DEFAULT_WORKGROUP_SIZE,
    workgroupCount: Math.ceil(vectorCount / DEFAULT_WORKGROUP_SIZE),
    declarations: `
      fn loadFourChannels(start: i32, channel: i32) -> vec4f {
        if (channel >= args.channelCount) { return vec4f(); }
        let values = ${isAligned ? 'xData[(start + channel) >> 2]' : `vec4f(${unroll(4, loadLane, ', ')})`};
        return values${inverseScale ? ' * (1.0 / inverseScale[0])' : ''};
      }`,
    body: `
      if (globalIndex >= args.vectorCount) { return; }
      let start = divide(globalIndex, args.vectorsPerRow) * args.channelCount;
      let channel = modulo(globalIndex, args.vectorsPerRow) * ${vectorSize};
      let low = loadFourChannels(start, channel);
      ${
        isHalf
          ? `let high = loadFourChannels(start, channel + 4);
            packed[globalIndex] = vec4u(
              pack2x16float(low.xy), pack2x16float(low.zw), pack2x16float(high.xy), pack2x16float(high.zw));`
          : 'packed[globalIndex] = low;'
      }`,
  });
  return { data, vectorsPerRow, inverseScale };
}

function toMatrix(x: Operand): Operand {
  return reshapeOperand(x, [countElements(x.shape.slice(0, -1)), getChannelCount(x)]);
}

/**
 * Converts `x`, as a matrix whose columns are its last axis, to the layout that matrix products load.
 * @param role In float16, a `'gradient'` is scaled to the representable range.
 */
export function packFactor(
  builder: ProgramBuilder,
  x: Operand,
  isHalf: boolean,
  role: 'value' | 'gradient' = 'value',
): PackedFactor {
  const channelCount = getChannelCount(x);
  if (!isHalf && channelCount % 4 === 0) return { data: x, vectorsPerRow: channelCount / 4 };
  const matrix = toMatrix(x);
  const isScaled = isHalf && role === 'gradient';
  return builder.memoize(['pack', matrix, isHalf, isScaled], () =>
    emitPacking(builder, matrix, isHalf, isScaled ? emitInverseScale(builder, matrix) : undefined),
  );
}

/**
 * Like `emitElementwise`, for a result that a convolution is likely to read. In mixed precision, the same pass writes
 * the float16 copy that {@link packFactor} returns, and each of the two copies is only written if it is read.
 * @param squaredColumnNorms For a gradient: an upper bound of each channel's sum of squares.
 */
export function emitPackable(
  builder: ProgramBuilder,
  operation: Elementwise,
  squaredColumnNorms?: Operand,
): Operand {
  const vectorsPerRow = operation.shape[operation.shape.length - 1] / getVectorSize(true);
  if (!isMixedPrecision(builder) || !Number.isInteger(vectorsPerRow))
    return emitElementwise(builder, operation);
  const result = builder.allocate(operation.shape);
  const matrix = toMatrix(result);
  const inverseScale = squaredColumnNorms && emitInverseScale(builder, matrix, squaredColumnNorms);
  const packed = {
    data: builder.allocate([matrix.shape[0] * vectorsPerRow, 4]),
    vectorsPerRow,
    inverseScale,
  };
  builder.memoize(['pack', matrix, true, inverseScale !== undefined], () => packed);
  builder.dispatchPrunable((isLive) =>
    createElementwiseShader(
      result,
      operation,
      isLive(packed.data.slot) ? packed : undefined,
      isLive(result.slot),
    ),
  );
  return result;
}
