import { type Envelope, MiError, type Migration, readSaved, rule } from '@mi/core';
import { createConfidenceRule, createFrameRateRule, createSampleRateRule } from '@mi/maneuver';
import { RbfLayer, type SavedRbfLayer } from '../decision/rbf-layer';
import { FEATURE_NAMES } from '../features/features';
import { type Direction, type SavedTurnGate, TurnGate } from '../gate/gate';
import { GhmmLayer, type SavedGhmmLayer } from '../ghmm/ghmm-layer';
import { createPresetRule } from '../presets';
import { type SavedTurnStages, TurnStages } from '../stages/stages';
import type { TurnModel } from './model';

/** The saved form of a `TurnRecognizer`: format `@mi/turning/recognizer`, version 2. It has the learning state, and no samples. */
export interface SavedTurnRecognizer
  extends Envelope,
    Omit<TurnModel, 'gate' | 'stages' | 'lower' | 'upper'> {
  gate: SavedTurnGate;
  stages: SavedTurnStages;
  lower: SavedGhmmLayer;
  upper: SavedRbfLayer;
}

const FORMAT = { format: '@mi/turning/recognizer', version: 2 };

const migrateVersion1: Migration = (fields) => ({
  ...fields,
  commitLevel: 1,
  report: { ...(fields.report as object), fingerprints: [] },
});

/** Converts a model to JSON data that shares no memory with it. */
export function saveModel({ gate, stages, lower, upper, ...fields }: TurnModel): SavedTurnRecognizer {
  const definedFields = Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as typeof fields;
  return {
    ...FORMAT,
    ...structuredClone(definedFields),
    gate: gate.toJSON(),
    stages: stages.toJSON(),
    lower: lower.toJSON(),
    upper: upper.toJSON(),
  };
}

/** Validates and restores a saved model of any version. Throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`. */
export function restoreModel(functionName: string, json: unknown): TurnModel {
  const rules = {
    preset: createPresetRule(),
    sampleRate: createSampleRateRule(),
    frameRate: createFrameRateRule(),
    confidence: createConfidenceRule(),
    commitLevel: rule.number({ min: 1 }),
    gate: rule.required(),
    stages: rule.required(),
    lower: rule.required(),
    upper: rule.required(),
    directions: rule.array(rule.oneOf<Direction | null>(['left', 'right', null])).optional(),
    counterSteerTimeouts: rule.array(rule.number({ min: 0 })).optional(),
    report: rule.object({
      turns: rule.array(rule.object({ label: rule.string(), count: rule.integer({ min: 1 }) })),
      features: rule.array(rule.oneOf(FEATURE_NAMES)),
      operatingPoint: rule
        .object({ precision: rule.number(), recall: rule.number(), falseAlarmsPerHour: rule.number() })
        .optional(),
      fingerprints: rule.array(rule.string()),
      notes: rule.array(rule.string()),
    }),
    metadata: rule.record().optional(),
  };
  return readSaved(
    functionName,
    json,
    FORMAT,
    rules,
    (saved) => {
      const lower = GhmmLayer.fromJSON(saved.lower);
      const upper = RbfLayer.fromJSON(saved.upper);
      const [lowerClasses, upperClasses] = [lower, upper].map(({ classes }) => JSON.stringify(classes));
      const createError = (message: string) => new MiError('SHAPE_MISMATCH', functionName, message);
      if (lowerClasses !== upperClasses)
        throw createError(`lower.classes ${lowerClasses} must equal upper.classes ${upperClasses}`);
      for (const name of ['directions', 'counterSteerTimeouts'] as const) {
        const length = saved[name]?.length ?? upper.classes.length;
        if (length !== upper.classes.length)
          throw createError(`${name} must have ${upper.classes.length} entries, got ${length}`);
      }
      if (saved.directions && !(saved.directions.includes('left') && saved.directions.includes('right'))) {
        throw createError('directions must include both "left" and "right"');
      }
      const { operatingPoint, ...report } = saved.report;
      return {
        ...saved,
        gate: TurnGate.fromJSON(saved.gate),
        stages: TurnStages.fromJSON(saved.stages),
        lower,
        upper,
        report: { ...report, ...(operatingPoint && { operatingPoint }) },
        metadata: structuredClone(saved.metadata),
      };
    },
    { 1: migrateVersion1 },
  );
}
