import { rule } from '@mi/core';
import { compileModule } from './compile';
import { type KernelExports, kernelBinary } from './generated/kernels';
import { createMemory } from './heap';
import { lazily } from './lazily';

/** The width of the vector instructions that V8 generates. */
export type VectorBits = 128 | 256;

let processVectorBits: VectorBits = 128;

/** Returns whether the runtime accepts relaxed SIMD. */
export const supportsRelaxedSimd = /* @__PURE__ */ lazily(() =>
  WebAssembly.validate(Uint8Array.fromBase64(kernelBinary.relaxed)),
);

/**
 * Returns whether kernels round a multiply-add once, which requires relaxed SIMD and a processor with FMA. Results
 * differ in their last bits between machines for which this differs.
 */
export const hasFusedMultiplyAdd = /* @__PURE__ */ lazily(() => {
  if (!supportsRelaxedSimd()) return false;
  const memory = createMemory({ initial: kernelBinary.staticPageCount });
  const { exports } = new WebAssembly.Instance(compileModule(kernelBinary), { env: { memory } });
  // (1 + x)(1 - x) - 1 is -x², which is lost if the product is rounded first.
  return (exports as unknown as KernelExports).multiplyAdd(1 + 2 ** -30, 1 - 2 ** -30, -1) !== 0;
});

/** Returns the vector width of kernels that are instantiated from now on. It is 128 until {@link setVectorBits}. */
export function getVectorBits(): VectorBits {
  return processVectorBits;
}

/**
 * Requests a vector width for the whole process. 256 enables V8's experimental revectorizer, which affects all
 * WebAssembly in the process, so only an application should call this.
 *
 * @param vectorBits 128 or 256.
 * @returns The width that is now requested from V8: 128 in browsers and on processors other than x86-64.
 * @throws `INVALID_INPUT` for another width.
 */
export function setVectorBits(vectorBits: VectorBits): VectorBits {
  rule.oneOf([128, 256]).check('setVectorBits', 'vectorBits', vectorBits);
  if (vectorBits === processVectorBits || globalThis.process?.arch !== 'x64') return processVectorBits;
  const flag = vectorBits === 256 ? '--experimental-wasm-revectorize' : '--no-experimental-wasm-revectorize';
  process.getBuiltinModule('node:v8').setFlagsFromString(flag);
  processVectorBits = vectorBits;
  return vectorBits;
}
