// The gradient of a convolution's input is a convolution of the output's gradient with the flipped and transposed
// filter. With a stride, it is one convolution per phase: the inputs with one remainder modulo the stride.
import { countElements, range } from '@mi/core';
import type { WindowAxis } from '@mi/tfjs-common';
import type { KernelContext } from '../../runtime/kernel-context';
import type { Address } from '../../runtime/tensor-data';
import { countTaps, createGeometry, type Geometry } from '../geometry';
import { copyView, createDenseView, fillView } from '../strided';
import type { ConvolutionMethod, InputGradientOperands } from './method';

interface Phase {
  remainder: number;
  /** The filter's taps that read this phase, in descending order. They are evenly spaced. */
  taps: number[];
  /** The window of the forward convolution that computes this phase. */
  axis: WindowAxis;
}

function listPhases({ inputSize, outputSize, filterSize, stride, dilation, padBefore }: WindowAxis): Phase[] {
  return range(Math.min(stride, inputSize)).map((remainder) => {
    const taps = range(filterSize)
      .filter((tap) => (remainder + padBefore - tap * dilation) % stride === 0)
      .reverse();
    const axis = {
      inputSize: outputSize,
      outputSize: Math.ceil((inputSize - remainder) / stride),
      filterSize: taps.length,
      stride: 1,
      dilation: taps.length > 1 ? ((taps[0] - taps[1]) * dilation) / stride : 1,
      padBefore: (taps[0] * dilation - remainder - padBefore) / stride,
    };
    return { remainder, taps, axis };
  });
}

/** Copies the taps of `phases` to `target`, as [taps..., output channels, input channels]. */
function flipFilter(
  context: KernelContext,
  { axes, inputChannelCount, outputChannelCount }: Geometry,
  phases: Phase[],
  filter: Address,
  target: Address,
): void {
  const filterShape = [...axes.map(({ filterSize }) => filterSize), inputChannelCount, outputChannelCount];
  const { address, strides } = createDenseView(
    filter,
    filterShape,
    phases.map(({ taps }) => taps[0]),
  );
  const tapStrides = phases.map(
    ({ taps: [first, second = first] }, axis) => (second - first) * strides[axis],
  );
  const shape = [...phases.map(({ taps }) => taps.length), outputChannelCount, inputChannelCount];
  copyView(
    context,
    shape,
    { address, strides: [...tapStrides, 1, outputChannelCount] },
    createDenseView(target, shape),
  );
}

/** Writes the gradient of any convolution's input to `dx`, by calling `convolve` once per phase. */
export function computeInputGradientByPhases(
  context: KernelContext,
  geometry: Geometry,
  { dy, filter, dx }: InputGradientOperands,
  convolve: ConvolutionMethod['convolve'],
): void {
  const { batchSize, inputChannelCount, outputChannelCount, axes } = geometry;
  const axisPhases = axes.map(listPhases);
  const [depthPhases, heightPhases, widthPhases] = axisPhases;
  const isStrided = axes.some(({ stride }) => stride > 1);
  const flippedFilter = context.allocateTemporary(
    countTaps(geometry) * inputChannelCount * outputChannelCount,
  );
  const maxPhaseSize = countElements(axisPhases.map(([first]) => first.axis.outputSize));
  const y = isStrided ? context.allocateTemporary(batchSize * maxPhaseSize * inputChannelCount) : dx;
  const inputShape = [batchSize, ...axes.map(({ inputSize }) => inputSize), inputChannelCount];

  for (const phases of depthPhases.flatMap((depth) =>
    heightPhases.flatMap((height) => widthPhases.map((width) => [depth, height, width])),
  )) {
    const shape = [batchSize, ...phases.map(({ axis }) => axis.outputSize), inputChannelCount];
    const { address, strides } = createDenseView(dx, inputShape, [
      0,
      ...phases.map(({ remainder }) => remainder),
    ]);
    const target = {
      address,
      strides: strides.map((stride, axis) => stride * (axes[axis - 1]?.stride ?? 1)),
    };
    if (phases.some(({ taps }) => taps.length === 0)) {
      fillView(context, shape, 0, target);
      continue;
    }
    flipFilter(context, geometry, phases, filter, flippedFilter);
    const phaseGeometry = createGeometry({
      batchSize,
      inputChannelCount: outputChannelCount,
      outputChannelCount: inputChannelCount,
      axes: phases.map(({ axis }) => axis),
    });
    convolve(context, phaseGeometry, { x: dy, filter: flippedFilter, y });
    if (isStrided) copyView(context, shape, createDenseView(y, shape), target);
  }
}
