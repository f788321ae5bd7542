import { describeValue, MiError } from './errors';
import { type Checked, type Rules, readFields } from './rules';

/** The header of every saved model. `format` is `@mi/<package>/<type>`. */
export interface Envelope<Format extends string = string> {
  format: Format;
  version: number;
}

/** Converts the unvalidated fields of one format version to those of the next. It must not mutate its input. */
export type Migration = (fields: Record<string, unknown>) => Record<string, unknown>;

/**
 * Validates a saved model, migrates it to the current format version and constructs it.
 *
 * @param functionName The public function that error messages name.
 * @param json The parsed JSON.
 * @param expected The format and its current version.
 * @param rules The fields of the current version.
 * @param build Constructs the model from the validated fields.
 * @param migrations For each earlier version, the conversion to the next version, such as `{ 1: addPriors }`.
 * @returns The result of `build`.
 * @throws `UNSUPPORTED_VERSION` for a newer version; `INVALID_MODEL` for another format, for invalid fields, and for a
 * `MiError` from `build` or from a migration.
 */
export function readSaved<Set extends Rules, Model>(
  functionName: string,
  json: unknown,
  expected: Envelope,
  rules: Set,
  build: (fields: Checked<Set>) => Model,
  migrations: Readonly<Record<number, Migration>> = {},
): Model {
  const { format, version, ...savedFields } = (
    typeof json === 'object' ? (json ?? {}) : {}
  ) as Partial<Envelope>;
  if (format !== expected.format) {
    const actual = format === undefined ? `${describeValue(json)} with no format` : describeValue(format);
    throw new MiError(
      'INVALID_MODEL',
      functionName,
      `expected an object saved as "${expected.format}", got ${actual}`,
    );
  }
  if (typeof version === 'number' && version > expected.version) {
    const message = `"${format}" version ${version} is newer than ${expected.version}, the latest that this release reads; upgrade the package`;
    throw new MiError('UNSUPPORTED_VERSION', functionName, message);
  }
  const supportedVersions = [...Object.keys(migrations).map(Number), expected.version];
  if (version === undefined || !supportedVersions.includes(version)) {
    const message = `version must be ${supportedVersions.join(' or ')}, got ${describeValue(version)}`;
    throw new MiError('INVALID_MODEL', functionName, message);
  }

  let fields: Record<string, unknown> = savedFields;
  for (let sourceVersion = version; sourceVersion < expected.version; sourceVersion++) {
    fields = reportAsCorruptModel(functionName, () => migrations[sourceVersion](fields));
  }
  const checked = readFields(fields, rules, { functionName, name: 'model', code: 'INVALID_MODEL' });
  return reportAsCorruptModel(functionName, () => build(checked));
}

function reportAsCorruptModel<Result>(functionName: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (cause) {
    if (!(cause instanceof MiError) || ['UNSUPPORTED_VERSION', 'OUT_OF_MEMORY'].includes(cause.code))
      throw cause;
    throw new MiError('INVALID_MODEL', functionName, `the saved model is corrupt (${cause.message})`, {
      cause,
    });
  }
}
