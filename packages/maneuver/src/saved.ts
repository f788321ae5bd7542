import { type Envelope, MiError, readSaved, rule } from '@mi/core';
import { GmmHmm, type SavedGmmHmm } from '@mi/hmm';
import { createSampleRateRule, NONE } from './data/drives';
import { createDecisionLayerRules, DecisionLayer, type SavedDecisionLayer } from './decision/decision-layer';
import type { SignalScaling } from './features/frames';
import type { WindowLayout } from './features/window-statistics';
import { type ManeuverFitReport, type ManeuverModel, NONE_INDEX } from './model';
import { createDecisionLayout, getSelectedColumns, type SelectedColumns } from './training/fit-layer';
import { createConfidenceRule, createFrameRateRule, createHorizonRule } from './training/options';

/** The saved form of a `ManeuverRecognizer`: format `@mi/maneuver/recognizer`, version 1. It has the learning state, and no samples. */
export interface SavedManeuverRecognizer extends Envelope {
  sampleRate: number;
  frameRate: number;
  horizonSeconds: number;
  confidence: number;
  signals: SignalScaling[];
  windows: WindowLayout;
  columns: SelectedColumns;
  hmms: SavedGmmHmm[];
  layer: SavedDecisionLayer;
  report: ManeuverFitReport;
  metadata?: Record<string, unknown>;
}

const FORMAT = { format: '@mi/maneuver/recognizer', version: 1 };
/** 60 s at the highest frame rate. */
const MAX_WINDOW_FRAMES = 6000;

/** Converts a model to JSON data that shares no memory with it. */
export function saveModel({ hmms, layer, metadata, ...fields }: ManeuverModel): SavedManeuverRecognizer {
  const features = { signalCount: fields.signals.length, classCount: hmms.length, windows: fields.windows };
  return {
    ...FORMAT,
    ...structuredClone({ ...fields, ...(metadata && { metadata }) }),
    columns: getSelectedColumns(features, layer.layout),
    hmms: hmms.map((hmm) => hmm.toJSON()),
    layer: layer.toJSON(),
  };
}

/** Validates and restores a saved model. Throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`. */
export function restoreModel(functionName: string, json: unknown): ManeuverModel {
  const frameCountRule = rule.integer({ min: 1, max: MAX_WINDOW_FRAMES });
  const columnsRule = rule.array(rule.integer({ min: 0 }));
  const rules = {
    sampleRate: createSampleRateRule(),
    frameRate: createFrameRateRule(),
    horizonSeconds: createHorizonRule(),
    confidence: createConfidenceRule(),
    signals: rule.array(
      rule.object({ name: rule.string(), center: rule.number(), scale: rule.number({ above: 0 }) }),
    ),
    windows: rule.object({ lag: frameCountRule, lengths: rule.array(frameCountRule) }),
    columns: rule.object({ network: columnsRule, regression: columnsRule }),
    hmms: rule.array(rule.required()),
    layer: rule.object(createDecisionLayerRules()),
    report: rule.object({
      maneuvers: rule.array(rule.object({ label: rule.string(), count: rule.integer({ min: 1 }) })),
      operatingPoint: rule
        .object({ precision: rule.number(), recall: rule.number(), falseAlarmsPerHour: rule.number() })
        .optional(),
      fingerprints: rule.array(rule.string()),
      notes: rule.array(rule.string()),
    }),
    metadata: rule.record().optional(),
  };
  return readSaved(functionName, json, FORMAT, rules, ({ columns, metadata, ...saved }) => {
    const assertValid = (isValid: boolean, message: string) => {
      if (!isValid) throw new MiError('SHAPE_MISMATCH', functionName, message);
    };
    const { signals, windows } = saved;
    const hmms = saved.hmms.map((hmm) => GmmHmm.fromJSON(hmm));
    const features = { signalCount: signals.length, classCount: hmms.length, windows };
    const layout = createDecisionLayout(features, columns);
    const layer = DecisionLayer.restore(saved.layer, () => layout);
    const { classes } = layer;
    rule.array(rule.string()).check(functionName, 'classes', classes);
    assertValid(
      classes[NONE_INDEX] === NONE,
      `the first class must be "${NONE}", got "${classes[NONE_INDEX]}"`,
    );
    assertValid(
      hmms.length === classes.length,
      `hmms must have ${classes.length} entries, got ${hmms.length}`,
    );
    assertValid(
      hmms.every(({ dimensions }) => dimensions === signals.length),
      `each of hmms must have ${signals.length} dimensions, one per signal`,
    );
    assertValid(
      windows.lengths.every((length, index) => length > (windows.lengths[index - 1] ?? 0)),
      `windows.lengths must be ascending, got [${windows.lengths.join(', ')}]`,
    );
    assertValid(
      JSON.stringify(getSelectedColumns(features, layout)) === JSON.stringify(columns),
      'columns must be indices of window statistics',
    );
    for (const name of ['forest', 'pooling'] as const)
      assertValid(saved.layer[name] !== undefined, `layer.${name} is required`);
    return { ...saved, hmms, layer, metadata: structuredClone(metadata) };
  });
}
