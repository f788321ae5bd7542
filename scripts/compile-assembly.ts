import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Program } from 'assemblyscript';
import { createPatch } from './create-patch';

/** The memory layout of an `@unmanaged` class. */
export interface StructLayout {
  name: string;
  byteLength: number;
  fields: { name: string; type: string; offset: number }[];
}

const STATIC_PAGE_COUNT = 2;

// The import "env"."memory" in the binary format: two length-prefixed names, then the kind. Its flags follow.
const MEMORY_IMPORT = Buffer.from('\x03env\x06memory\x02', 'latin1');

const COMPILER_FLAGS = [
  ...['-O3', '--noAssert', '--runtime', 'stub', '--use', 'abort='],
  ...[
    '--importMemory',
    '--noExportMemory',
    '--initialMemory',
    `${STATIC_PAGE_COUNT}`,
    '--maximumMemory',
    '65536',
  ],
  ...['--bindings', 'raw', '--outFile', 'kernels.wasm'],
];

// A decorator on a function is not TypeScript, so sources write `// @inline` and stay lintable.
function readSource(fileName: string, directory: string): string | null {
  const path = resolve(directory, fileName);
  return existsSync(path) ? readFileSync(path, 'utf8').replace(/^(\s*)\/\/ @inline$/gm, '$1@inline') : null;
}

async function getStructLayouts(program: Program): Promise<StructLayout[]> {
  const { Class, PropertyPrototype } = await import('assemblyscript');
  // Kernels have no garbage collector, so every class outside the standard library is unmanaged.
  const structs = [...program.instancesByName.values()]
    .filter((element) => element instanceof Class)
    .filter(({ internalName }) => !internalName.startsWith('~lib'));
  return structs.map(({ name, nextMemoryOffset, members }) => ({
    name,
    byteLength: nextMemoryOffset,
    fields: [...(members?.values() ?? [])].flatMap((member) => {
      const field = member instanceof PropertyPrototype ? member.instance : undefined;
      if (!field?.isField) return [];
      const type = field.type.isReference ? 'usize' : field.type.toString();
      return { name: field.name, type, offset: field.memoryOffset };
    }),
  }));
}

async function compileBuild(entryPath: string, features: string) {
  const { default: asc } = await import('assemblyscript/asc');
  const outputs = new Map<string, string | Uint8Array>();
  let program: Program | undefined;
  const captureProgram = {
    afterInitialize(initializedProgram: Program) {
      program = initializedProgram;
    },
  };
  const { error, stderr } = await asc.main([entryPath, ...COMPILER_FLAGS, '--enable', features], {
    readFile: readSource,
    writeFile: (fileName, contents) => void outputs.set(fileName, contents),
    transforms: [captureProgram as never],
  });
  if (error) throw new Error(`${entryPath} did not compile:\n${stderr.toString()}${error.message}`);

  const bytes = Buffer.from(outputs.get('kernels.wasm') as Uint8Array);
  const declarations = String(outputs.get('kernels.d.ts')).matchAll(/export function (.+);/g);
  return {
    bytes,
    signatures: Array.from(declarations, ([, signature]) => signature),
    structs: await getStructLayouts(program as Program),
  };
}

/**
 * Compiles AssemblyScript with and without relaxed SIMD.
 *
 * @param entryPath The entry file, relative to the working directory.
 * @returns A `KernelBinary`, the TypeScript signatures of its exports, and the layouts of its structs.
 */
export async function compileAssembly(entryPath: string) {
  const { bytes: plain, signatures, structs } = await compileBuild(entryPath, 'simd,threads');
  const { bytes: relaxed } = await compileBuild(entryPath, 'simd,threads,relaxed-simd');
  const findFlags = (bytes: Buffer) => bytes.indexOf(MEMORY_IMPORT) + MEMORY_IMPORT.length;
  const binary = {
    relaxed: relaxed.toBase64(),
    plain: createPatch(relaxed, plain),
    memoryFlagsOffsets: { relaxed: findFlags(relaxed), plain: findFlags(plain) },
    staticPageCount: STATIC_PAGE_COUNT,
  };
  return { binary, signatures, structs };
}
