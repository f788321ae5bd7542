import { expF64x2 } from '../../kernels/assembly/math-f64';
import { multiplyAddF64x2, sumLanesF64x2 } from '../../kernels/assembly/simd';
import { computeExponentFactor, Layer } from './layer';

// @inline
function addSquaredDifference(sum: v128, inputAddress: usize, center: v128): v128 {
  const difference = f64x2.sub(v128.load64_splat(inputAddress), center);
  return multiplyAddF64x2(difference, difference, sum);
}

/** Returns one output without its bias. `weightsAddress` points to the first pair's weight for that output. */
// @inline
export function sumWeightedActivations(
  weightsAddress: usize,
  pairBytes: usize,
  activationsAddress: usize,
  pairCount: i32,
): f64 {
  let sum = f64x2.splat(0);
  for (let pair: usize = 0; pair < usize(pairCount); pair++) {
    sum = multiplyAddF64x2(
      v128.load(weightsAddress + pair * pairBytes),
      v128.load(activationsAddress + (pair << 4)),
      sum,
    );
  }
  return sumLanesF64x2(sum);
}

/** Writes the outputs, without their bias, of each table row from its activations. */
export function computeOutputs(layerAddress: usize, rowCount: i32): void {
  const layer = changetype<Layer>(layerAddress);
  const weightsAddress = layer.neuronsAddress + 2 * layer.inputRowBytes + 16;
  for (
    let index = 0, rowAddress = layer.tableAddress;
    index < rowCount;
    index++, rowAddress += layer.tableRowBytes
  ) {
    for (let offset: usize = 0; offset < usize(layer.outputCount) << 3; offset += 8) {
      const activationsAddress = rowAddress + layer.activationOffset;
      store<f64>(
        rowAddress + offset,
        sumWeightedActivations(
          weightsAddress + 2 * offset,
          layer.pairBytes,
          activationsAddress,
          layer.pairCount,
        ),
      );
    }
  }
}

/** Writes the activations of `rowCount` inputs, rounded up to a multiple of 4. */
export function computeActivations(layerAddress: usize, rowCount: i32): void {
  const layer = changetype<Layer>(layerAddress);
  const inputRowBytes = layer.inputRowBytes;
  const rowBytes = layer.tableRowBytes;
  for (let pair: usize = 0; pair < usize(layer.pairCount); pair++) {
    const centersAddress = layer.neuronsAddress + pair * layer.pairBytes;
    const centersEndAddress = centersAddress + 2 * inputRowBytes;
    const factor = computeExponentFactor(centersEndAddress);
    const columnAddress = layer.tableAddress + layer.activationOffset + (pair << 4);
    const endAddress = columnAddress + usize(rowCount) * rowBytes;
    for (
      let targetAddress = columnAddress, inputAddress = layer.inputsAddress;
      targetAddress < endAddress;
      targetAddress += 4 * rowBytes, inputAddress += 3 * inputRowBytes
    ) {
      let sum0 = f64x2.splat(0);
      let sum1 = sum0;
      let sum2 = sum0;
      let sum3 = sum0;
      for (let address = centersAddress; address < centersEndAddress; address += 16, inputAddress += 8) {
        const center = v128.load(address);
        sum0 = addSquaredDifference(sum0, inputAddress, center);
        sum1 = addSquaredDifference(sum1, inputAddress + inputRowBytes, center);
        sum2 = addSquaredDifference(sum2, inputAddress + 2 * inputRowBytes, center);
        sum3 = addSquaredDifference(sum3, inputAddress + 3 * inputRowBytes, center);
      }
      v128.store(targetAddress, f64x2.mul(sum0, factor));
      v128.store(targetAddress + rowBytes, f64x2.mul(sum1, factor));
      v128.store(targetAddress + 2 * rowBytes, f64x2.mul(sum2, factor));
      v128.store(targetAddress + 3 * rowBytes, f64x2.mul(sum3, factor));
    }
    for (let targetAddress = columnAddress; targetAddress < endAddress; targetAddress += 2 * rowBytes) {
      const exponent0 = v128.load(targetAddress);
      const exponent1 = v128.load(targetAddress + rowBytes);
      v128.store(targetAddress, expF64x2(exponent0));
      v128.store(targetAddress + rowBytes, expF64x2(exponent1));
    }
  }
}

/** Fills the first table row for the first input, and returns the index of the nearest neuron. */
export function computeRowOutputs(layerAddress: usize): i32 {
  const layer = changetype<Layer>(layerAddress);
  const inputRowBytes = layer.inputRowBytes;
  const inputAddress = layer.inputsAddress;
  const activationsAddress = layer.tableAddress + layer.activationOffset;
  let minDistance = f64x2.splat(Infinity);
  let nearestPair = i64x2.splat(0);
  for (let pair = 0; pair < layer.pairCount; pair++) {
    const centersAddress = layer.neuronsAddress + usize(pair) * layer.pairBytes;
    let sum = f64x2.splat(0);
    for (let offset: usize = 0; offset < inputRowBytes; offset += 8) {
      sum = addSquaredDifference(sum, inputAddress + offset, v128.load(centersAddress + 2 * offset));
    }
    nearestPair = v128.bitselect(i64x2.splat(pair), nearestPair, f64x2.lt(sum, minDistance));
    minDistance = f64x2.pmin(minDistance, sum);
    v128.store(
      activationsAddress + (usize(pair) << 4),
      f64x2.mul(sum, computeExponentFactor(centersAddress + 2 * inputRowBytes)),
    );
  }
  const endAddress = activationsAddress + (usize(layer.pairCount) << 4);
  for (let address = activationsAddress; address < endAddress; address += 16)
    v128.store(address, expF64x2(v128.load(address)));
  computeOutputs(layerAddress, 1);
  return f64x2.extract_lane(minDistance, 1) < f64x2.extract_lane(minDistance, 0)
    ? 2 * i32(i64x2.extract_lane(nearestPair, 1)) + 1
    : 2 * i32(i64x2.extract_lane(nearestPair, 0));
}
