import { MiError, rule } from '@mi/core';
import { loadLsl, STRING_FORMAT } from './library';

/** An LSL stream of text markers. */
export interface LslMarkerOutlet extends Disposable {
  /** Returns the local LSL clock, in seconds. */
  getClock(): number;
  /** Sends a marker. `timestamp` is on the clock of {@link LslMarkerOutlet.getClock}, and defaults to now. */
  push(label: string, timestamp?: number): void;
}

// liblsl multiplies this by 100 for a stream without a regular rate.
const BUFFER_LENGTH = 360;

/**
 * Publishes a Lab Streaming Layer stream of type `Markers`, which recorders such as LabRecorder store with the signal.
 *
 * @param name The stream's name. It is also its source id, so that recorders reconnect after a restart.
 * @throws `UNAVAILABLE` without the optional peer `koffi` and liblsl, or if no network port is available.
 */
export async function createLslMarkerOutlet(name: string): Promise<LslMarkerOutlet> {
  const functionName = 'createLslMarkerOutlet';
  rule
    .predicate('a non-empty string', (value) => typeof value === 'string' && value !== '')
    .check(functionName, 'name', name);
  const lsl = await loadLsl(functionName);
  const info = lsl.createInfo(name, 'Markers', 1, 0, STRING_FORMAT, name);
  let outlet = lsl.createOutlet(info, 0, BUFFER_LENGTH);
  lsl.destroyInfo(info);
  if (!outlet)
    throw new MiError('UNAVAILABLE', functionName, 'liblsl could not open a port for the marker stream');
  return {
    getClock: () => lsl.getClock(),
    push(label, timestamp = lsl.getClock()) {
      const methodName = 'LslMarkerOutlet.push';
      if (!outlet) throw new MiError('UNAVAILABLE', methodName, 'the outlet is disposed');
      lsl.pushText(
        outlet,
        [rule.string().check(methodName, 'label', label)],
        rule.number().check(methodName, 'timestamp', timestamp),
      );
    },
    [Symbol.dispose]() {
      if (outlet) lsl.destroyOutlet(outlet);
      outlet = undefined;
    },
  };
}
