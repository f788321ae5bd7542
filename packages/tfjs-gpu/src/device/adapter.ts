import { getErrorMessage, MiError } from '@mi/core';

/** A hardware GPU that WebGPU can use. */
export interface GpuAdapterInfo {
  /** The driver's description, such as "NVIDIA H100 80GB HBM3". Browsers may give only the vendor. */
  name: string;
  /** Whether `precision: 'mixed'` is available. */
  supportsMixedPrecision: boolean;
}

/** An adapter with the entry point that owns it. Dawn frees its instance when `gpu` is garbage-collected. */
export interface AdapterHandle {
  gpu: GPU;
  adapter: GPUAdapter;
}

interface SubgroupMatrixConfig {
  componentType: string;
  resultComponentType: string;
  M: number;
  N: number;
  K: number;
}

/** The side of the square subgroup matrices that the mixed-precision shaders multiply. */
export const SUBGROUP_MATRIX_SIZE = 16;
/** The subgroup size that the mixed-precision shaders assume. */
export const SUBGROUP_SIZE = 32;
/** The device features that the mixed-precision shaders require. */
export const MIXED_PRECISION_FEATURES = ['shader-f16', 'subgroups', 'chromium-experimental-subgroup-matrix'];

/**
 * The storage buffers that the batch norm gradient binds in mixed precision. In float32 it binds 8, WebGPU's minimum.
 */
const MIXED_PRECISION_BINDING_COUNT = 10;

const DAWN_TOGGLES = [
  // These three expose f16 and subgroup matrices on Vulkan.
  'allow_unsafe_apis',
  'vulkan_enable_f16_on_nvidia',
  'use_vulkan_memory_model',
  // The shaders write workgroup memory before reading it. Bounds checks stay on, because the stock gather and scatter
  // shaders do not check their indices.
  'disable_workgroup_init',
];

/** The device nodes of DRM drivers, NVIDIA's driver and WSL. */
const LINUX_DEVICE_PATHS = ['/dev/dri', '/dev/nvidiactl', '/dev/dxg'];

let dawnGpu: GPU | undefined;

async function loadGpu(functionName: string): Promise<GPU> {
  if (globalThis.navigator?.gpu) return navigator.gpu;
  if (globalThis.process?.versions?.node === undefined) {
    const message =
      'navigator.gpu is undefined; use a browser with WebGPU on an HTTPS page, or the CPU backend';
    throw new MiError('UNAVAILABLE', functionName, message);
  }
  // A variable specifier keeps bundlers from following the import into the native addon.
  const packageName = 'webgpu';
  const dawn = await import(/* @vite-ignore */ /* webpackIgnore: true */ packageName).catch((cause) => {
    const message = `the "webgpu" package could not be loaded; run "npm install webgpu", or use the CPU backend (${getErrorMessage(cause)})`;
    throw new MiError('UNAVAILABLE', functionName, message, { cause });
  });
  // The stock kernels read WebGPU's classes and constants from the global scope.
  Object.assign(globalThis, dawn.globals);
  dawnGpu ??= dawn.create([
    `enable-dawn-features=${DAWN_TOGGLES}`,
    'disable-dawn-features=timestamp_quantization',
  ]) as GPU;
  return dawnGpu;
}

/** Returns whether `adapter` emulates a GPU on the CPU. Not every implementation sets `isFallbackAdapter`. */
export function isSoftwareAdapter({ info }: GPUAdapter): boolean {
  const identity = `${info.architecture} ${info.device} ${info.description}`;
  return info.isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|basic.render/i.test(identity);
}

/** Returns the name of `adapter` and whether it has the subgroup matrices that mixed precision needs. */
export function describeAdapter({ info, features, limits }: GPUAdapter): GpuAdapterInfo {
  const { subgroupMatrixConfigs = [] } = info as { subgroupMatrixConfigs?: SubgroupMatrixConfig[] };
  const hasMatrixConfig = [...subgroupMatrixConfigs].some(
    ({ componentType, resultComponentType, M, N, K }) =>
      componentType === 'f16' &&
      resultComponentType === 'f32' &&
      [M, N, K].every((size) => size === SUBGROUP_MATRIX_SIZE),
  );
  return {
    name: (info.device || `${info.vendor} ${info.architecture}`.trim() || 'unnamed GPU')
      .replaceAll('-', ' ')
      .trim(),
    supportsMixedPrecision:
      hasMatrixConfig &&
      limits.maxStorageBuffersPerShaderStage >= MIXED_PRECISION_BINDING_COUNT &&
      MIXED_PRECISION_FEATURES.every((feature) => features.has(feature)) &&
      info.subgroupMinSize === SUBGROUP_SIZE &&
      info.subgroupMaxSize === SUBGROUP_SIZE,
  };
}

/**
 * Requests the system's high-performance adapter.
 * @throws UNAVAILABLE if WebGPU is missing, there is no adapter, or it is a software adapter and those are not allowed.
 */
export async function requestAdapter(
  functionName: string,
  allowSoftwareAdapter: boolean,
): Promise<AdapterHandle> {
  const gpu = await loadGpu(functionName);
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    const message =
      "no WebGPU adapter was found; install the GPU's Vulkan, Metal or Direct3D 12 driver, or use the CPU backend";
    throw new MiError('UNAVAILABLE', functionName, message);
  }
  if (!allowSoftwareAdapter && isSoftwareAdapter(adapter)) {
    const message = `the only WebGPU adapter, "${describeAdapter(adapter).name}", is a software adapter, which is slower than the CPU backend; install the GPU's driver, or use the CPU backend`;
    throw new MiError('UNAVAILABLE', functionName, message);
  }
  return { gpu, adapter };
}

/** Without this check, Dawn takes longer and prints warnings about the missing Vulkan driver. */
function isLinuxWithoutGpu(): boolean {
  if (globalThis.process?.platform !== 'linux') return false;
  return !LINUX_DEVICE_PATHS.some((path) => process.getBuiltinModule('node:fs').existsSync(path));
}

/**
 * Looks for a hardware GPU, without creating a device or changing the backend.
 * @returns Undefined if there is none, or if WebGPU is not available.
 */
export async function findGpuAdapter(): Promise<GpuAdapterInfo | undefined> {
  if (isLinuxWithoutGpu()) return undefined;
  return requestAdapter('findGpuAdapter', false).then(
    ({ adapter }) => describeAdapter(adapter),
    () => undefined,
  );
}
