import { compileAssembly } from '../../../scripts/compile-assembly';

export const { binary, structs } = await compileAssembly('packages/kernels/test/assembly/index.ts');
