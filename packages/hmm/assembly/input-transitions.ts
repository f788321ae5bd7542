// Input-driven transitions: the edges that leave a node have the softmax of logits that are linear in the inputs.
import { gatherF64x2, loadI32, toF64Bytes } from '../../gmm/assembly/memory';
import { expF64x2 } from '../../kernels/assembly/math-f64';
import { multiplyAddF64x2 } from '../../kernels/assembly/simd';
import { Model } from './model';

// These keep the logits finite and every edge possible, whatever the inputs.
const MAX_INPUT: f64 = 1e150;
const MIN_RELATIVE_LOGIT: f64 = -700;

/** Returns the scratch size that input-driven transitions require. */
export function getEdgeScratchBytes(model: Model): usize {
  return toF64Bytes(2 * (model.transitionInputCount + model.chain.stateCount));
}

/** Writes the probabilities of the edges into each frame to `table`, [frameCount, variableEdgeCount], two frames at a time. */
export function computeEdgeTable(
  model: Model,
  frames: usize,
  frameCount: i32,
  table: usize,
  scratch: usize,
): void {
  const edgeSources = model.chain.edgeSources;
  const edgeCount = model.chain.variableEdgeCount;
  const inputBytes = toF64Bytes(model.transitionInputCount);
  const inputs = scratch;
  const logits = inputs + 2 * inputBytes;
  for (let frame = 0; frame < frameCount; frame += 2) {
    const secondFrame = min(frame + 1, frameCount - 1);
    const firstInputs = frames + model.frameStride * frame + toF64Bytes(model.featureCount);
    const secondInputs = frames + model.frameStride * secondFrame + toF64Bytes(model.featureCount);
    for (let offset: usize = 0; offset < inputBytes; offset += 8) {
      const values = gatherF64x2(firstInputs + offset, secondInputs + offset);
      v128.store(
        inputs + 2 * offset,
        f64x2.pmax(f64x2.pmin(values, f64x2.splat(MAX_INPUT)), f64x2.splat(-MAX_INPUT)),
      );
    }
    let firstTarget = table + toF64Bytes(edgeCount) * frame;
    let secondTarget = table + toF64Bytes(edgeCount) * secondFrame;
    for (let edge = 0, coefficients = model.edgeCoefficients; edge < edgeCount; ) {
      const source = loadI32(edgeSources, edge);
      let logitsEnd = logits;
      let maxLogit = f64x2.splat(-Infinity);
      for (
        ;
        edge < edgeCount && loadI32(edgeSources, edge) === source;
        edge++, coefficients += 8 + inputBytes
      ) {
        let logit = v128.load64_splat(coefficients);
        for (let offset: usize = 0; offset < inputBytes; offset += 8)
          logit = multiplyAddF64x2(
            v128.load64_splat(coefficients + offset, 8),
            v128.load(inputs + 2 * offset),
            logit,
          );
        v128.store(logitsEnd, logit);
        logitsEnd += 16;
        maxLogit = f64x2.pmax(maxLogit, logit);
      }
      let total = f64x2.splat(0);
      for (let entry = logits; entry < logitsEnd; entry += 16) {
        const odds = expF64x2(
          f64x2.pmax(f64x2.splat(MIN_RELATIVE_LOGIT), f64x2.sub(v128.load(entry), maxLogit)),
        );
        v128.store(entry, odds);
        total = f64x2.add(total, odds);
      }
      const inverse = f64x2.div(f64x2.splat(1), total);
      for (let entry = logits; entry < logitsEnd; entry += 16, firstTarget += 8, secondTarget += 8) {
        const probabilities = f64x2.mul(v128.load(entry), inverse);
        v128.store64_lane(firstTarget, probabilities, 0);
        v128.store64_lane(secondTarget, probabilities, 1);
      }
    }
  }
}
