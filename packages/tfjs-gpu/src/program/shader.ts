import type { Operand } from './operand';

/** A storage buffer that the shader sees as `array<elementType>`. */
export interface Binding {
  operand: Operand;
  elementType: string;
  /** `'update'` is for tensors that exist before the program and are modified in place. */
  access: 'read' | 'write' | 'update';
}

/** One run of a compute shader over a linear grid. */
export interface Shader {
  /** Shown in profiles. */
  label: string;
  /** The storage buffers, by WGSL variable name. */
  bindings: Record<string, Binding>;
  /** `i32` uniforms, read in WGSL as `args.name`. */
  integers?: Record<string, number>;
  /** `f32` uniforms, read in WGSL as `args.name`. */
  floats?: Record<string, number>;
  /** Like `integers`, but compiled into the shader on hardware adapters, where that removes integer divisions. */
  constants?: Record<string, number>;
  workgroupSize: number;
  workgroupCount: number;
  /** `enable` and `diagnostic` lines. */
  directives?: string;
  /** Module-scope WGSL. */
  declarations?: string;
  /** Additional parameters of the entry point. */
  builtins?: string;
  /** The entry point's statements, in which `workgroupIndex`, `localIndex` and `globalIndex` are `i32` values. */
  body: string;
}

/** WGSL source with the contents of its uniform buffer. */
export interface AssembledShader {
  code: string;
  bindingTypes: GPUBufferBindingType[];
  uniforms: Int32Array;
}

/** The largest workgroup size that every adapter supports. */
export const DEFAULT_WORKGROUP_SIZE = 256;

/** Concatenates `generate(0)` to `generate(count - 1)`. Unrolled code keeps its values in registers. */
export function unroll(count: number, generate: (index: number) => string, separator = '\n'): string {
  return Array.from({ length: count }, (_, index) => generate(index)).join(separator);
}

/** Returns the smallest power of two that is at least `value` and at least 1. */
export function roundUpToPowerOfTwo(value: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(value, 1)));
}

/**
 * Generates the complete WGSL module of a shader.
 * @param specialize Whether `shader.constants` become literals. That is faster, but compiles once per value.
 */
export function assembleShader(shader: Shader, specialize: boolean): AssembledShader {
  const { bindings, floats = {}, constants = {}, workgroupSize, workgroupCount } = shader;
  const integers = { workgroupCount, ...shader.integers, ...(specialize ? {} : constants) };
  const fields = [
    ...Object.keys(integers).map((name) => `${name}: i32`),
    ...Object.keys(floats).map((name) => `${name}: f32`),
  ];
  const uniforms = new Int32Array(fields.length);
  uniforms.set(Object.values(integers));
  new Float32Array(uniforms.buffer).set(Object.values(floats), Object.keys(integers).length);
  const storageDeclarations = Object.entries(bindings).map(
    ([name, { elementType, access }], index) =>
      `@group(0) @binding(${index + 1}) var<storage, ${access === 'read' ? 'read' : 'read_write'}> ${name}: array<${elementType}>;`,
  );
  const code = `${shader.directives ?? ''}
struct Arguments { ${fields.join(', ')} }
@group(0) @binding(0) var<uniform> args: Arguments;
${storageDeclarations.join('\n')}

// For non-negative operands. Unsigned division needs fewer instructions.
fn divide(dividend: i32, divisor: i32) -> i32 { return i32(u32(dividend) / u32(divisor)); }
fn modulo(dividend: i32, divisor: i32) -> i32 { return i32(u32(dividend) % u32(divisor)); }
${shader.declarations ?? ''}

@compute @workgroup_size(${workgroupSize})
fn main(
  @builtin(workgroup_id) workgroupId: vec3u,
  @builtin(num_workgroups) gridSize: vec3u,
  @builtin(local_invocation_index) localInvocationIndex: u32,
  ${shader.builtins ?? ''}
) {
  let workgroupIndex = i32(workgroupId.y * gridSize.x + workgroupId.x);
  if (workgroupIndex >= args.workgroupCount) { return; }
  let localIndex = i32(localInvocationIndex);
  let globalIndex = workgroupIndex * ${workgroupSize} + localIndex;
  ${shader.body}
}`;
  const inlineConstant = (reference: string, name: string) =>
    name in constants ? `(${constants[name]}i)` : reference;
  const storageTypes = Object.values(bindings).map(({ access }) =>
    access === 'read' ? 'read-only-storage' : 'storage',
  );
  return {
    code: specialize ? code.replaceAll(/\bargs\.(\w+)/g, inlineConstant) : code,
    bindingTypes: ['uniform', ...storageTypes],
    uniforms,
  };
}
