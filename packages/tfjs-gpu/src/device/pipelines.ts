import { getErrorMessage } from '@mi/core';
import type { Device } from './device';
import { SHADER_STAGE_COMPUTE } from './flags';

/** A compute pipeline that compiles in the background. */
export interface Pipeline {
  readonly bindGroupLayout: GPUBindGroupLayout;
  readonly descriptor: GPUComputePipelineDescriptor;
  /** Undefined until it is compiled. */
  native?: GPUComputePipeline;
  /** Resolves when compilation ends, also if it failed. */
  compilation: Promise<void>;
}

/** Compiles each distinct shader once. */
export class PipelineCache {
  readonly #device: Device;
  readonly #pipelines = new Map<string, Pipeline>();

  constructor(device: Device) {
    this.#device = device;
  }

  /**
   * Returns the pipeline of a shader, and starts its compilation if it is new.
   * @param bindingTypes The buffers of bind group 0, in order.
   */
  getPipeline(code: string, bindingTypes: readonly GPUBufferBindingType[]): Pipeline {
    const cached = this.#pipelines.get(code);
    if (cached) return cached;
    const { native } = this.#device;
    const bindGroupLayout = native.createBindGroupLayout({
      entries: bindingTypes.map((type, binding) => ({
        binding,
        visibility: SHADER_STAGE_COMPUTE,
        buffer: { type },
      })),
    });
    const descriptor = {
      layout: native.createPipelineLayout({ bindGroupLayouts: [bindGroupLayout] }),
      compute: { module: native.createShaderModule({ code }) },
    };
    const compilation = native.createComputePipelineAsync(descriptor).then(
      (compiled) => {
        pipeline.native ??= compiled;
      },
      (error) => {
        const message = `a shader failed to compile; update the driver, or use the CPU backend: ${getErrorMessage(error)}`;
        this.#device.recordFailure('UNAVAILABLE', message);
      },
    );
    const pipeline: Pipeline = { bindGroupLayout, descriptor, compilation };
    this.#pipelines.set(code, pipeline);
    return pipeline;
  }
}
