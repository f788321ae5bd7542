/** Returns whether `file` only accompanies a recording. It may be opened before or after that recording. */
export function isCompanionFile(file: File): boolean {
  return /\.(fdt|eeg|dat|vmrk|locs)$/i.test(file.name);
}
