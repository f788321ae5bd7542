// Max and average pooling, which ignore padding. Scratch memory lists the byte offsets of one window's input rows, and
// after them those of its pixels.
import { fillRow } from '../../kernels/assembly/rows-f32';
import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { Geometry } from './geometry';
import { getKernelScratch } from './scratch';
import { add, mul, splat } from './vectors';

@unmanaged
class PoolingArguments {
  geometry: Geometry;
  isAverage: bool;
  x: usize;
  y: usize;
}

@unmanaged
class PoolingGradientArguments {
  geometry: Geometry;
  isAverage: bool;
  x: usize;
  /** The maxima; unused for an average. */
  y: usize;
  dy: usize;
  dx: usize;
}

/** Lists the input rows that one output row reads, and returns the end of the list. */
function listInputRows(geometry: Geometry, outputRow: i32, list: usize): usize {
  for (let filterRow = 0; filterRow < geometry.filterRowCount; filterRow++) {
    const inputRow = geometry.getInputRowIndex(outputRow, filterRow);
    if (inputRow < 0) continue;
    store<i32>(list, 4 * inputRow * geometry.width.inputSize * geometry.inputChannelCount);
    list += 4;
  }
  return list;
}

/** Lists the pixels of one window at `pixelList`, where `rowList` ends, and returns the end of the list. */
// @inline
function listPixels(geometry: Geometry, rowList: usize, pixelList: usize, column: i32): usize {
  const width = geometry.width;
  const pixelBytes = 4 * geometry.inputChannelCount;
  const start = width.getInputIndex(column, 0);
  const dilation = width.dilation;
  const endIndex = min(start + width.filterSize * dilation, width.inputSize);
  let listEnd = pixelList;
  for (let entryAddress = rowList; entryAddress !== pixelList; entryAddress += 4) {
    for (let inputIndex = start; inputIndex < endIndex; inputIndex += dilation) {
      if (inputIndex < 0) continue;
      store<i32>(listEnd, load<i32>(entryAddress) + inputIndex * pixelBytes);
      listEnd += 4;
    }
  }
  return listEnd;
}

// @inline
function poolWindow(
  isAverage: bool,
  pixelList: usize,
  listEnd: usize,
  pixelBytes: i32,
  x: usize,
  y: usize,
): void {
  const weight = splat(isAverage ? 4 / f32(listEnd - pixelList) : 1);
  for (let offset = 0; offset < pixelBytes; offset += WIDE_BYTES) {
    let low = splat(isAverage ? 0 : -Infinity);
    let high = low;
    for (let entryAddress = pixelList; entryAddress !== listEnd; entryAddress += 4) {
      const source = x + offset + load<i32>(entryAddress);
      low = isAverage ? add(low, loadLow(source)) : f32x4.pmax(low, loadLow(source));
      high = isAverage ? add(high, loadHigh(source)) : f32x4.pmax(high, loadHigh(source));
    }
    storeWidePartial(y + offset, mul(low, weight), mul(high, weight), pixelBytes - offset);
  }
}

/** Writes the maximum or the average of each window to `y`. Items are output rows. */
export function computePooling(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<PoolingArguments>(argsAddress);
  const geometry = args.geometry;
  const rowList = getKernelScratch(threadIndex);
  const pixelBytes = 4 * geometry.inputChannelCount;
  let y = args.y + begin * geometry.width.outputSize * pixelBytes;
  for (let outputRow = begin; outputRow < end; outputRow++) {
    const pixelList = listInputRows(geometry, outputRow, rowList);
    for (let column = 0; column < geometry.width.outputSize; column++, y += pixelBytes) {
      const listEnd = listPixels(geometry, rowList, pixelList, column);
      if (args.isAverage) poolWindow(true, pixelList, listEnd, pixelBytes, args.x, y);
      else poolWindow(false, pixelList, listEnd, pixelBytes, args.x, y);
    }
  }
}

// @inline
function backpropagateWindow(
  isAverage: bool,
  args: PoolingGradientArguments,
  pixelList: usize,
  listEnd: usize,
  pixelBytes: i32,
  outputOffset: usize,
): void {
  const x = args.x;
  const dx = args.dx;
  const dy = args.dy + outputOffset;
  const maxima = isAverage ? dy : args.y + outputOffset;
  const weight = splat(isAverage ? 4 / f32(listEnd - pixelList) : 1);
  for (let channelOffset = 0; channelOffset < pixelBytes; channelOffset += WIDE_BYTES) {
    const maximumLow = loadLow(maxima + channelOffset);
    const maximumHigh = loadHigh(maxima + channelOffset);
    let remainingLow = mul(loadLow(dy + channelOffset), weight);
    let remainingHigh = mul(loadHigh(dy + channelOffset), weight);
    for (let entryAddress = pixelList; entryAddress !== listEnd; entryAddress += 4) {
      const offset = load<i32>(entryAddress) + channelOffset;
      let low = remainingLow;
      let high = remainingHigh;
      if (!isAverage) {
        low = v128.and(low, f32x4.eq(loadLow(x + offset), maximumLow));
        high = v128.and(high, f32x4.eq(loadHigh(x + offset), maximumHigh));
        remainingLow = v128.xor(remainingLow, low);
        remainingHigh = v128.xor(remainingHigh, high);
      }
      storeWidePartial(
        dx + offset,
        add(loadLow(dx + offset), low),
        add(loadHigh(dx + offset), high),
        pixelBytes - channelOffset,
      );
    }
  }
}

/** Writes `dx`. Items are examples, since windows may overlap. Among equal maxima, the first receives the gradient. */
export function computePoolingGradient(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<PoolingGradientArguments>(argsAddress);
  const geometry = args.geometry;
  const rowList = getKernelScratch(threadIndex);
  const pixelBytes = 4 * geometry.inputChannelCount;
  const exampleBytes =
    geometry.depth.inputSize * geometry.height.inputSize * geometry.width.inputSize * pixelBytes;
  const exampleRowCount = geometry.depth.outputSize * geometry.height.outputSize;
  let outputOffset = begin * exampleRowCount * geometry.width.outputSize * pixelBytes;
  for (let outputRow = begin * exampleRowCount; outputRow < end * exampleRowCount; outputRow++) {
    if (outputRow % exampleRowCount === 0)
      fillRow(args.dx + (outputRow / exampleRowCount) * exampleBytes, exampleBytes, 0);
    const pixelList = listInputRows(geometry, outputRow, rowList);
    for (let column = 0; column < geometry.width.outputSize; column++, outputOffset += pixelBytes) {
      const listEnd = listPixels(geometry, rowList, pixelList, column);
      if (args.isAverage) backpropagateWindow(true, args, pixelList, listEnd, pixelBytes, outputOffset);
      else backpropagateWindow(false, args, pixelList, listEnd, pixelBytes, outputOffset);
    }
  }
}
