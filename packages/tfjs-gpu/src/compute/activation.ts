/** WGSL functions of `f32`. Some drivers evaluate `tanh` through `exp`, which overflows without the clamp. */
export const ACTIVATION_FUNCTIONS = `
  fn computeSigmoid(x: f32) -> f32 { return 1.0 / (1.0 + exp(-x)); }
  fn computeTanh(x: f32) -> f32 { return tanh(select(x, sign(x) * 15.0, abs(x) > 15.0)); }`;

/** Returns the WGSL of a ReLU that keeps a NaN, which `max` does not. */
export function formatRelu(value: string, zero = '0'): string {
  return `select(${value}, ${zero}, ${value} < ${zero})`;
}
