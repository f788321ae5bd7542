import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { getErrorMessage, readOptions, rule } from '@mi/core';
import { FileContext } from '../file/context';

/** The options of {@link findLogFiles}. */
export interface FindLogFilesOptions {
  /** If set, directories are searched for CAN logs instead of tables. MDF files are found in both cases. */
  dbc?: string;
  /** Returns true for a path inside a directory that is not a log, such as a label file. */
  exclude?: (path: string) => boolean;
}

const SIGNAL_EXTENSIONS = ['.csv', '.tsv', '.vbo', '.jsonl', '.ndjson', '.parquet', '.mcap', '.mf4', '.mdf'];
const CAN_EXTENSIONS = ['.log', '.asc', '.blf', '.trc', '.mf4', '.mdf'];

/** Lists the files below `directory` in name order. It skips hidden entries, broken links and link cycles. */
async function listFiles(directory: string, visited: Set<string>): Promise<string[]> {
  const realDirectory = await realpath(directory);
  if (visited.has(realDirectory)) return [];
  visited.add(realDirectory);
  const paths: string[] = [];
  for (const name of (await readdir(directory)).filter((entry) => !entry.startsWith('.')).sort()) {
    const path = join(directory, name);
    const stats = await stat(path).catch(() => undefined);
    if (stats?.isFile()) paths.push(path);
    if (stats?.isDirectory()) for (const file of await listFiles(path, visited)) paths.push(file);
  }
  return paths;
}

/**
 * Expands directories, recursively, to the logs in them. Logs are recognized by extension, with or without `.gz`.
 *
 * @param inputs Paths of files, which are kept whatever their names, and of directories.
 * @returns The paths in order, with each real file once.
 * @throws `INVALID_FILE` for a path that cannot be read, `INVALID_INPUT` for a directory without logs.
 */
export async function findLogFiles(
  inputs: readonly string[],
  options?: FindLogFilesOptions,
): Promise<string[]> {
  const functionName = 'findLogFiles';
  const { dbc, exclude } = readOptions(functionName, options, {
    dbc: rule.string().optional(),
    exclude: rule.callback<(path: string) => boolean>().default(() => false),
  });
  const extensions = dbc === undefined ? SIGNAL_EXTENSIONS : CAN_EXTENSIONS;
  const isLog = (path: string) =>
    extensions.some((extension) => path.toLowerCase().replace(/\.gz$/, '').endsWith(extension)) &&
    !exclude(path);
  const pathsByRealPath = new Map<string, string>();
  for (const input of rule.array(rule.string()).check(functionName, 'inputs', inputs)) {
    const context = new FileContext(functionName, input);
    const paths = await stat(input)
      .then(async (stats) =>
        stats.isDirectory() ? (await listFiles(input, new Set())).filter(isLog) : [input],
      )
      .catch((cause) => {
        throw context.createError(
          cause.code === 'ENOENT' ? 'no such file or directory' : getErrorMessage(cause),
        );
      });
    if (paths.length === 0) {
      const remedy = dbc === undefined ? '; for CAN logs, set dbc' : '';
      throw context.createError(`directory has no log (${extensions.join(', ')})${remedy}`, 'INVALID_INPUT');
    }
    for (const path of paths) {
      const realPath = await realpath(path);
      if (!pathsByRealPath.has(realPath)) pathsByRealPath.set(realPath, path);
    }
  }
  return [...pathsByRealPath.values()];
}
