// The three passes of a convolution as implicit matrix products: patches are gathered while tiles are loaded.
import { countElements } from '@mi/core';
import type { WindowInfo } from '@mi/tfjs-common';
import type { ProgramBuilder } from '../program/builder';
import type { Operand } from '../program/operand';
import { emitGemm } from './gemm/gemm';
import { packFactor } from './gemm/packing';
import { type Epilogue, type GemmFactor, getVectorSize, OUT_OF_BOUNDS } from './gemm/problem';
import { describeWindow, multiplyOverAxes } from './window';

const SINGLE_BATCH_DECLARATIONS = `
  struct Batch { innerCount: i32 }
  fn describeBatch(index: i32) -> Batch { return Batch(args.innerCount); }`;

/**
 * With a stride, an input position is reached by only some taps, which depend on its remainder modulo the stride. Each
 * remainder (phase) is one batch of the product, so that no zeros are multiplied.
 */
const PHASE_BATCH_DECLARATIONS = `
  struct Batch { innerCount: i32, phase: vec3i, firstTap: vec3i, tapCount: vec3i, firstOutput: vec3i }
  fn getTapStep() -> vec3i { return vec3i(args.tapStep0, args.tapStep1, args.tapStep2); }
  fn getPhaseSize() -> vec3i { return (getInputSize() + getStride() - 1) / getStride(); }
  fn findFirstTap(position: vec3i, axis: i32) -> i32 {
    for (var tap = 0; tap < getTapStep()[axis]; tap++) {
      let distance = abs(position[axis] - tap * getDilation()[axis]);
      if (modulo(distance, getStride()[axis]) == 0) { return min(tap, getFilterSize()[axis]); }
    }
    return getFilterSize()[axis];
  }
  fn describeBatch(index: i32) -> Batch {
    let phase = unflatten(index, getStride()).xyz;
    let position = phase + getPadBefore();
    let firstTap = vec3i(findFirstTap(position, 0), findFirstTap(position, 1), findFirstTap(position, 2));
    let tapCount = (getFilterSize() - firstTap + getTapStep() - 1) / getTapStep();
    let innerCount = tapCount.x * tapCount.y * tapCount.z * args.paddedOutputChannelCount;
    return Batch(innerCount, phase, firstTap, tapCount, (position - firstTap * getDilation()) / getStride());
  }`;

function computeGcd(first: number, second: number): number {
  return second === 0 ? first : computeGcd(second, first % second);
}

/** Returns the sizes and WGSL that all three passes share. */
function describeConvolution(builder: ProgramBuilder, info: WindowInfo) {
  const { inputChannelCount, outputChannelCount } = info;
  const tapCount = multiplyOverAxes(info, 'filterSize');
  const positionCount = info.batchSize * multiplyOverAxes(info, 'outputSize');
  const isHalf =
    2 * positionCount * tapCount * inputChannelCount * outputChannelCount >= builder.target.minHalfFlopCount;
  const vectorSize = getVectorSize(isHalf);
  const [inputVectorCount, outputVectorCount] = [inputChannelCount, outputChannelCount].map((count) =>
    Math.ceil(count / vectorSize),
  );
  const window = describeWindow(info);
  const constants = {
    ...window.constants,
    tapCount,
    inputChannelCount,
    inputVectorCount,
    outputVectorCount,
    paddedInputChannelCount: inputVectorCount * vectorSize,
    paddedOutputChannelCount: outputVectorCount * vectorSize,
  };
  const patchLength = tapCount * constants.paddedInputChannelCount;
  return { isHalf, vectorSize, positionCount, patchLength, constants, declarations: window.declarations };
}

/** Returns the locators of the patch matrix, `[output positions, taps * channels]`. */
function describePatches(vectorSize: number) {
  return {
    locatePosition: `
      let output = unflatten(index, getOutputSize());
      let corner = output.xyz * getStride() - getPadBefore();
      let offset = flatten(corner, output.w, getInputSize()) * args.inputVectorCount;
      return vec4i(offset, select(${OUT_OF_BOUNDS}, corner.x, index < args.positionCount), corner.yz);`,
    locateTap: `
      let tapIndex = divide(index, args.paddedInputChannelCount);
      let shift = unflatten(tapIndex, getFilterSize()).xyz * getDilation();
      let vector = divide(modulo(index, args.paddedInputChannelCount), ${vectorSize});
      let offset = flatten(shift, 0, getInputSize()) * args.inputVectorCount + vector;
      return vec4i(offset, select(${OUT_OF_BOUNDS}, shift.x, tapIndex < args.tapCount), shift.yz);`,
    bounds: 'getInputSize()',
  };
}

function locateOutputChannel(vectorSize: number): string {
  return `return vec4i(divide(index, ${vectorSize}), index, 0, 0);`;
}

/** Emits `epilogue(conv(x, filter))`, of shape `info.outputShape`. */
export function emitConvolution(
  builder: ProgramBuilder,
  info: WindowInfo,
  x: Operand,
  filter: Operand,
  epilogue: Epilogue,
): Operand {
  const { isHalf, vectorSize, positionCount, patchLength, constants, declarations } = describeConvolution(
    builder,
    info,
  );
  const { locatePosition, locateTap, bounds } = describePatches(vectorSize);
  return emitGemm(builder, {
    label: 'Conv',
    isHalf,
    batchCount: 1,
    rowCount: positionCount,
    columnCount: info.outputChannelCount,
    innerCount: patchLength,
    left: {
      data: packFactor(builder, x, isHalf).data,
      contiguousIndex: 'inner',
      locateOuter: locatePosition,
      locateInner: locateTap,
      bounds,
    },
    right: {
      data: packFactor(builder, filter, isHalf).data,
      contiguousIndex: 'outer',
      locateOuter: locateOutputChannel(vectorSize),
      locateInner: `
        let tapIndex = divide(index, args.paddedInputChannelCount);
        let channel = modulo(index, args.paddedInputChannelCount);
        return vec4i((tapIndex * args.inputChannelCount + channel) * args.outputVectorCount, 0, tapIndex, channel);`,
      bounds: 'vec3i(args.paddedOutputChannelCount, args.tapCount, args.inputChannelCount)',
    },
    integers: { positionCount },
    constants,
    declarations: declarations + SINGLE_BATCH_DECLARATIONS,
    locateResultRow: 'return index;',
    resultShape: info.outputShape,
    epilogue,
  });
}

/** Emits the gradient with respect to the filter, `[...filterSizes, inputChannels, outputChannels]`. */
export function emitFilterGradient(
  builder: ProgramBuilder,
  info: WindowInfo,
  x: Operand,
  dy: Operand,
): Operand {
  const { isHalf, vectorSize, positionCount, patchLength, constants, declarations } = describeConvolution(
    builder,
    info,
  );
  const { locatePosition, locateTap, bounds } = describePatches(vectorSize);
  const gradient = packFactor(builder, dy, isHalf, 'gradient');
  return emitGemm(builder, {
    label: 'Conv filter gradient',
    isHalf,
    batchCount: 1,
    rowCount: patchLength,
    columnCount: info.outputChannelCount,
    innerCount: positionCount,
    left: {
      data: packFactor(builder, x, isHalf).data,
      contiguousIndex: 'outer',
      locateOuter: locateTap,
      locateInner: locatePosition,
      bounds,
    },
    right: {
      data: gradient.data,
      contiguousIndex: 'outer',
      locateOuter: locateOutputChannel(vectorSize),
      locateInner: 'return vec4i(index * args.outputVectorCount, 0, index, 0);',
      bounds: 'vec3i(args.paddedOutputChannelCount, args.positionCount, 1)',
    },
    integers: { positionCount },
    constants,
    declarations: declarations + SINGLE_BATCH_DECLARATIONS,
    locateResultRow: `
      let channel = modulo(index, args.paddedInputChannelCount);
      let row = divide(index, args.paddedInputChannelCount) * args.inputChannelCount + channel;
      return select(-1, row, channel < args.inputChannelCount);`,
    resultShape: [
      ...info.axes.map(({ filterSize }) => filterSize),
      info.inputChannelCount,
      info.outputChannelCount,
    ],
    epilogue: { factor: gradient.inverseScale },
  });
}

/** Emits the gradient with respect to the input, `[batch, ...inputSizes, inputChannels]`. */
export function emitInputGradient(
  builder: ProgramBuilder,
  info: WindowInfo,
  dy: Operand,
  filter: Operand,
): Operand {
  const { axes, batchSize, inputChannelCount } = info;
  const { isHalf, vectorSize, constants, declarations } = describeConvolution(builder, info);
  const gradient = packFactor(builder, dy, isHalf, 'gradient');
  const tapSteps = axes.map(({ stride, dilation }) => stride / computeGcd(stride, dilation));
  const [tapStep0, tapStep1, tapStep2] = [1, 1, 1, ...tapSteps].slice(-3);
  const maxTapCount = countElements(
    axes.map(({ filterSize }, axis) => Math.ceil(filterSize / tapSteps[axis])),
  );
  const decodeInner = `
    let tap = unflatten(divide(index, args.paddedOutputChannelCount), max(batch.tapCount, vec3i(1))).xyz;
    let vector = divide(modulo(index, args.paddedOutputChannelCount), ${vectorSize});`;
  const left: GemmFactor = {
    data: gradient.data,
    contiguousIndex: 'inner',
    locateOuter: `
      let input = unflatten(index, getPhaseSize());
      let corner = input.xyz + batch.firstOutput;
      let offset = flatten(corner, input.w, getOutputSize()) * args.outputVectorCount;
      return vec4i(offset, select(${OUT_OF_BOUNDS}, corner.x, index < args.rowCount), corner.yz);`,
    locateInner: `${decodeInner}
      let shift = -tap * (getTapStep() * getDilation() / getStride());
      let offset = flatten(shift, 0, getOutputSize()) * args.outputVectorCount + vector;
      return vec4i(offset, select(${OUT_OF_BOUNDS}, shift.x, index < batch.innerCount), shift.yz);`,
    bounds: 'getOutputSize()',
  };
  const right: GemmFactor = {
    data: packFactor(builder, filter, isHalf).data,
    contiguousIndex: 'inner',
    locateOuter: 'return vec4i(index * args.outputVectorCount, index, 0, 0);',
    locateInner: `${decodeInner}
      let tapIndex = flatten(batch.firstTap + tap * getTapStep(), 0, getFilterSize());
      return vec4i(tapIndex * args.inputChannelCount * args.outputVectorCount + vector, 0, index, 0);`,
    bounds: 'vec3i(args.inputChannelCount, batch.innerCount, 1)',
  };
  return emitGemm(builder, {
    label: 'Conv input gradient',
    isHalf,
    batchCount: multiplyOverAxes(info, 'stride'),
    rowCount: batchSize * countElements(axes.map(({ inputSize, stride }) => Math.ceil(inputSize / stride))),
    columnCount: inputChannelCount,
    innerCount: maxTapCount * constants.paddedOutputChannelCount,
    left,
    right,
    constants: { ...constants, tapStep0, tapStep1, tapStep2 },
    declarations: declarations + PHASE_BATCH_DECLARATIONS,
    locateResultRow: `
      let input = unflatten(index, getPhaseSize());
      let position = input.xyz * getStride() + batch.phase;
      return select(-1, flatten(position, input.w, getInputSize()), isInside(position, getInputSize()));`,
    resultShape: [batchSize, ...axes.map(({ inputSize }) => inputSize), inputChannelCount],
    epilogue: { factor: gradient.inverseScale },
  });
}
