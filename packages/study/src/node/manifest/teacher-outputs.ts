import { describeValue, groupIndicesByLabel, MiError, mean } from '@mi/core';
import { pick } from '@mi/eval';
import { getClasses, type PrecomputedOutputs } from '../../data/study-data';
import type { ClipRow } from './clips';
import { FUNCTION_NAME, type ManifestFiles, type TableSource } from './tables';

/**
 * Reads a table of precomputed teacher outputs, with the columns `clip`, `logit <class>` and `feature <name>`. The rows
 * of one clip are its time steps, and their logits are averaged.
 *
 * @returns The outputs of each of `clips`, or undefined for a clip without rows.
 * @throws `INVALID_FILE` for an unknown clip or missing columns.
 */
export async function readTeacherOutputs(
  files: ManifestFiles,
  source: TableSource,
  clips: ClipRow[],
): Promise<(PrecomputedOutputs | undefined)[]> {
  const table = await files.readTable('teacherOutputs', source, ['clip']);
  const findColumns = (prefix: RegExp) =>
    table.columns.flatMap((name, column) => (prefix.test(name) ? column : []));
  const hasLogits = findColumns(/^logit/i).length > 0;
  const logitColumns = (hasLogits ? getClasses(clips) : []).map(
    (name) => [name, table.numbers(`logit ${name}`)] as const,
  );
  const featureColumns = findColumns(/^feature/i).map((column) => table.numbers(column));
  if (!hasLogits && featureColumns.length === 0) {
    const message = `teacherOutputs must have columns such as "logit ${getClasses(clips)[0]}" or "feature 1", got ${table.columns.join(', ')}`;
    throw new MiError('INVALID_FILE', FUNCTION_NAME, message);
  }

  const rowsByClip = groupIndicesByLabel(table.text('clip'));
  const clipIds = new Set(clips.map(({ id }) => id));
  for (const [id, [row]] of rowsByClip) {
    if (!clipIds.has(id)) throw table.error(row, `there is no clip ${describeValue(id)}`);
  }
  return clips.map(({ id }) => {
    const rows = rowsByClip.get(id);
    if (!rows) return undefined;
    const logits = logitColumns.map(([name, values]) => [name, mean(pick(values, rows))]);
    return {
      logits: hasLogits ? Object.fromEntries(logits) : undefined,
      features:
        featureColumns.length > 0
          ? rows.map((row) => featureColumns.map((values) => values[row]))
          : undefined,
    };
  });
}
