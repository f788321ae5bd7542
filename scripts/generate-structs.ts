import type { StructLayout } from './compile-assembly';

const DATA_VIEW_SETTERS: Record<string, string> = {
  i32: 'setInt32',
  u32: 'setUint32',
  usize: 'setUint32',
  f32: 'setFloat32',
  f64: 'setFloat64',
};

/**
 * Generates TypeScript for one struct: its fields as an interface, and `write<Name>(arena, fields)`, which stores them
 * in a new block and returns the address.
 */
export function generateStructWriter({ name, byteLength, fields }: StructLayout): string {
  const declarations = fields.map(
    (field) => `  ${field.name}: ${field.type === 'bool' ? 'boolean' : 'number'};\n`,
  );
  const stores = fields.map(({ name: fieldName, type, offset }) => {
    if (type === 'bool') return `  view.setUint8(address + ${offset}, Number(fields.${fieldName}));\n`;
    if (!(type in DATA_VIEW_SETTERS))
      throw new Error(`${name}.${fieldName} has the unsupported type ${type}`);
    return `  view.${DATA_VIEW_SETTERS[type]}(address + ${offset}, fields.${fieldName}, true);\n`;
  });
  return `export interface ${name}Fields {
${declarations.join('')}}
export function write${name}(arena: Arena, fields: ${name}Fields): number {
  const address = arena.allocate(${byteLength});
  const view = arena.heap.dataView;
${stores.join('')}  return address;
}`;
}
