import { type BlasSource, createBlasImports } from './blas';

/** What every thread needs to instantiate the same kernels. */
export interface InstanceSetup {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  vectorBits: number;
  blas?: BlasSource;
}

/** Instantiates a module on the calling thread, and returns its exports. */
export function instantiateModule({ module, memory, vectorBits, blas }: InstanceSetup): WebAssembly.Exports {
  const imports = { env: { memory }, blas: createBlasImports(memory, blas), features: { vectorBits } };
  return new WebAssembly.Instance(module, imports).exports;
}
