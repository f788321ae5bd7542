import { multiplyAddF64x2, sumLanesF64x2 } from '../../kernels/assembly/simd';
import { sumWeightedActivations } from './forward';
import { computeExponentFactor, Layer } from './layer';

/** Replaces the weighted targets of each table row by its weighted residuals. */
function computeResiduals(layer: Layer, rowCount: i32, biasAddress: usize): void {
  const weightsAddress = layer.neuronsAddress + 2 * layer.inputRowBytes + 16;
  for (
    let index = 0, rowAddress = layer.tableAddress;
    index < rowCount;
    index++, rowAddress += layer.tableRowBytes
  ) {
    const activationsAddress = rowAddress + layer.activationOffset;
    const constantColumn = load<f64>(activationsAddress - 8);
    for (let offset: usize = 0; offset < usize(layer.outputCount) << 3; offset += 8) {
      const output = sumWeightedActivations(
        weightsAddress + 2 * offset,
        layer.pairBytes,
        activationsAddress,
        layer.pairCount,
      );
      store<f64>(
        rowAddress + offset,
        load<f64>(rowAddress + offset) - load<f64>(biasAddress + offset) * constantColumn - output,
      );
    }
  }
}

/**
 * Adds the negative gradient of the weighted squared error by each center and width, up to a positive factor per
 * parameter. The table holds the design matrix, and is overwritten. `directionsAddress` is laid out like the neurons.
 */
export function addDescentDirections(
  layerAddress: usize,
  rowCount: i32,
  biasAddress: usize,
  directionsAddress: usize,
): void {
  const layer = changetype<Layer>(layerAddress);
  computeResiduals(layer, rowCount, biasAddress);
  const inputRowBytes = layer.inputRowBytes;
  const rowBytes = layer.tableRowBytes;
  const outputBytes = usize(layer.outputCount) << 3;
  const endAddress = layer.tableAddress + usize(rowCount) * rowBytes;
  for (let pair: usize = 0; pair < usize(layer.pairCount); pair++) {
    const centersAddress = layer.neuronsAddress + pair * layer.pairBytes;
    const targetAddress = directionsAddress + pair * layer.pairBytes;
    const weightsAddress = centersAddress + 2 * inputRowBytes + 16;
    const columnOffset = layer.activationOffset + (pair << 4);
    for (let rowAddress = layer.tableAddress; rowAddress < endAddress; rowAddress += rowBytes) {
      let delta = f64x2.splat(0);
      for (let offset: usize = 0; offset < outputBytes; offset += 8) {
        delta = multiplyAddF64x2(
          v128.load64_splat(rowAddress + offset),
          v128.load(weightsAddress + 2 * offset),
          delta,
        );
      }
      v128.store(rowAddress + columnOffset, f64x2.mul(delta, v128.load(rowAddress + columnOffset)));
    }

    // Two features at a time, for independent accumulators. The second of an odd count repeats the first.
    let widthSum = v128.load(targetAddress + 2 * inputRowBytes);
    for (let offset0: usize = 0; offset0 < inputRowBytes; offset0 += 16) {
      const offset1 = min(offset0 + 8, inputRowBytes - 8);
      const center0 = v128.load(centersAddress + 2 * offset0);
      const center1 = v128.load(centersAddress + 2 * offset1);
      let centerSum0 = v128.load(targetAddress + 2 * offset0);
      let centerSum1 = v128.load(targetAddress + 2 * offset1);
      let widthSum1 = f64x2.splat(0);
      for (
        let rowAddress = layer.tableAddress, inputAddress = layer.inputsAddress;
        rowAddress < endAddress;
        rowAddress += rowBytes, inputAddress += inputRowBytes
      ) {
        const delta = v128.load(rowAddress + columnOffset);
        const difference0 = f64x2.sub(v128.load64_splat(inputAddress + offset0), center0);
        const difference1 = f64x2.sub(v128.load64_splat(inputAddress + offset1), center1);
        const term0 = f64x2.mul(difference0, delta);
        const term1 = f64x2.mul(difference1, delta);
        centerSum0 = f64x2.add(centerSum0, term0);
        centerSum1 = f64x2.add(centerSum1, term1);
        widthSum = multiplyAddF64x2(term0, difference0, widthSum);
        widthSum1 = multiplyAddF64x2(term1, difference1, widthSum1);
      }
      v128.store(targetAddress + 2 * offset0, centerSum0);
      v128.store(targetAddress + 2 * offset1, centerSum1);
      if (offset1 !== offset0) widthSum = f64x2.add(widthSum, widthSum1);
    }
    v128.store(targetAddress + 2 * inputRowBytes, widthSum);
  }
}

/**
 * Adds, over rows and outputs, the squared half-derivative of the output by each feature to `sumsAddress`, [featureCount].
 * The table holds the activations. `scratchAddress` has space for one table row.
 */
export function addSquaredInputGradients(
  layerAddress: usize,
  rowCount: i32,
  sumsAddress: usize,
  scratchAddress: usize,
): void {
  const layer = changetype<Layer>(layerAddress);
  const inputRowBytes = layer.inputRowBytes;
  const pairBytes = layer.pairBytes;
  const pairCount = usize(layer.pairCount);
  for (let index: usize = 0; index < usize(rowCount); index++) {
    const activationsAddress = layer.tableAddress + index * layer.tableRowBytes + layer.activationOffset;
    for (let output: usize = 0; output < usize(layer.outputCount); output++) {
      let factorSum = f64x2.splat(0);
      for (let pair: usize = 0; pair < pairCount; pair++) {
        const widthAddress = layer.neuronsAddress + pair * pairBytes + 2 * inputRowBytes;
        const term = f64x2.mul(
          v128.load(widthAddress + 16 + (output << 4)),
          v128.load(activationsAddress + (pair << 4)),
        );
        const factor = f64x2.mul(term, computeExponentFactor(widthAddress));
        v128.store(scratchAddress + (pair << 4), factor);
        factorSum = f64x2.add(factorSum, factor);
      }
      for (let offset: usize = 0; offset < inputRowBytes; offset += 8) {
        const input = load<f64>(layer.inputsAddress + index * inputRowBytes + offset);
        const gradient =
          input * sumLanesF64x2(factorSum) -
          sumWeightedActivations(
            layer.neuronsAddress + 2 * offset,
            pairBytes,
            scratchAddress,
            layer.pairCount,
          );
        store<f64>(sumsAddress + offset, load<f64>(sumsAddress + offset) + gradient * gradient);
      }
    }
  }
}
