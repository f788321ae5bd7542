/** Returns a comparison key for `name` that ignores case, character width, spaces, underscores and hyphens. */
export function normalizeName(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');
}
