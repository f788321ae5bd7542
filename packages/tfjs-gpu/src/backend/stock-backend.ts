// Loaded on demand, because the import registers a backend. Bundlers drop the named exports of a CommonJS package that
// is imported dynamically, but keep those of this module.
export { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
