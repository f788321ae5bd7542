import { describeValue, MiError, readSaved, rule } from '@mi/core';
import { packFile, unpackFile } from '../files/container';
import { downloadWeights, uploadWeights, type Variables } from '../weights';
import { createEpochReportRule, type EpochReport } from './report';

/** Stores the latest checkpoint. `checkpointFile` in `@mi/models/node` stores it on disk. */
export interface CheckpointStore {
  /** Resolves to the bytes that were last saved, or to undefined. */
  load(): Promise<Uint8Array | undefined>;
  save(bytes: Uint8Array): Promise<void>;
}

/** The settings and data checksums that must match for a run to resume. None depends on the backend. */
export type RunIdentity = Record<string, unknown>;

/** The host state of a run between two epochs. Its random numbers follow from the seed and the step index. */
export interface RunState {
  history: EpochReport[];
  /** The optimizer's step count. */
  steps: number;
}

const SAVED = { format: '@mi/models/checkpoint', version: 1 };
const FUNCTION_NAME = 'fit';

/** Saves `variables` and `state` as one safetensors file. */
export async function saveCheckpoint(
  store: CheckpointStore,
  identity: RunIdentity,
  variables: Variables,
  state: RunState,
): Promise<void> {
  await store.save(
    packFile(FUNCTION_NAME, { ...SAVED, identity, ...state }, await downloadWeights(variables)),
  );
}

/**
 * Restores `variables` from a checkpoint and returns its host state.
 *
 * @throws `INVALID_MODEL` for a corrupt checkpoint, or one whose identity differs.
 */
export function restoreCheckpoint(bytes: Uint8Array, identity: RunIdentity, variables: Variables): RunState {
  const { description, weights } = unpackFile(FUNCTION_NAME, bytes);
  const rules = {
    identity: rule.record(),
    history: rule.array(createEpochReportRule()),
    steps: rule.integer({ min: 0 }),
  };
  const { identity: savedIdentity, ...state } = readSaved(
    FUNCTION_NAME,
    description,
    SAVED,
    rules,
    (fields) => fields,
  );
  for (const [key, value] of Object.entries(identity)) {
    if (JSON.stringify(value) === JSON.stringify(savedIdentity[key])) continue;
    const message = `the checkpoint was saved with a different ${describeValue(key)}; resume with the same data and settings, or use another checkpoint`;
    throw new MiError('INVALID_MODEL', FUNCTION_NAME, message);
  }
  uploadWeights(FUNCTION_NAME, variables, weights);
  return state;
}
