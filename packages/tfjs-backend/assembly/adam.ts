import { loadHigh, loadLow, storeWide, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { add, addScaled, isUpdateCanceled, mul, splat, sub } from './vectors';

/** The tensors of one parameter, as a node of a linked list. */
@unmanaged
class AdamTensors {
  value: usize;
  firstMoment: usize;
  secondMoment: usize;
  gradient: usize;
  hyperparameters: AdamHyperparameters;
  /** The number of items in this parameter. */
  itemCount: i32;
  next: AdamTensors;
}

/** One row of `computeAdamHyperparameters` in @mi/tfjs-common. */
@unmanaged
class AdamHyperparameters {
  stepSize: f32;
  decayFactor: f32;
  epsilon: f32;
  l2: f32;
}

@unmanaged
class AdamArguments {
  parameters: AdamTensors;
  /** 1 - beta1. */
  firstMomentRate: f32;
  /** 1 - beta2. */
  secondMomentRate: f32;
  guardAddress: usize;
}

// The moments of an unused weight decay indefinitely, and subnormal arithmetic is slow on many processors.
const FLUSH_THRESHOLD: f32 = 1e-30;

/** Returns moment + rate (sample - moment), flushed to zero if it is tiny. */
// @inline
function updateMoment(moment: v128, sample: v128, rate: f32): v128 {
  const updated = addScaled(moment, sub(sample, moment), rate);
  return v128.andnot(updated, f32x4.lt(f32x4.abs(updated), splat(FLUSH_THRESHOLD)));
}

// @inline
function computeDirection(firstMoment: v128, secondMoment: v128, epsilon: f32): v128 {
  return f32x4.div(firstMoment, add(f32x4.sqrt(secondMoment), splat(epsilon)));
}

function updateRange(args: AdamArguments, tensors: AdamTensors, offset: usize, endOffset: usize): void {
  const value = tensors.value;
  const firstMoment = tensors.firstMoment;
  const secondMoment = tensors.secondMoment;
  const gradient = tensors.gradient;
  const firstMomentRate = args.firstMomentRate;
  const secondMomentRate = args.secondMomentRate;
  const negativeStep = -tensors.hyperparameters.stepSize;
  const decayFactor = splat(tensors.hyperparameters.decayFactor);
  const epsilon = tensors.hyperparameters.epsilon;
  const l2 = tensors.hyperparameters.l2;
  do {
    const valueLow = loadLow(value + offset);
    const valueHigh = loadHigh(value + offset);
    const gradientLow = addScaled(loadLow(gradient + offset), valueLow, l2);
    const gradientHigh = addScaled(loadHigh(gradient + offset), valueHigh, l2);
    const firstLow = updateMoment(loadLow(firstMoment + offset), gradientLow, firstMomentRate);
    const firstHigh = updateMoment(loadHigh(firstMoment + offset), gradientHigh, firstMomentRate);
    const secondLow = updateMoment(
      loadLow(secondMoment + offset),
      mul(gradientLow, gradientLow),
      secondMomentRate,
    );
    const secondHigh = updateMoment(
      loadHigh(secondMoment + offset),
      mul(gradientHigh, gradientHigh),
      secondMomentRate,
    );
    storeWide(firstMoment + offset, firstLow, firstHigh);
    storeWide(secondMoment + offset, secondLow, secondHigh);
    storeWide(
      value + offset,
      addScaled(mul(valueLow, decayFactor), computeDirection(firstLow, secondLow, epsilon), negativeStep),
      addScaled(mul(valueHigh, decayFactor), computeDirection(firstHigh, secondHigh, epsilon), negativeStep),
    );
    offset += WIDE_BYTES;
  } while (offset !== endOffset);
}

/** Updates all parameters in place. Items are groups of eight weights, numbered through the whole list. */
export function updateAdam(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<AdamArguments>(argsAddress);
  if (isUpdateCanceled(args.guardAddress)) return;
  for (let tensors = args.parameters; end > 0; tensors = tensors.next) {
    const firstItem = max(begin, 0);
    const endItem = min(end, tensors.itemCount);
    if (firstItem < endItem) updateRange(args, tensors, firstItem * WIDE_BYTES, endItem * WIDE_BYTES);
    begin -= tensors.itemCount;
    end -= tensors.itemCount;
  }
}
