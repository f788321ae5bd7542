import { describeValue, MiError, rule } from '@mi/core';
import { type Processed, type Signals, SignalView } from '../signals';
import { findChannels, selectChannelInfo } from './names';

function copyChannels(view: SignalView, indices: readonly number[]): SignalView {
  if (indices.length === 0)
    throw new MiError('INSUFFICIENT_DATA', view.functionName, 'at least one channel must remain');
  const selected = view.createEmpty(selectChannelInfo(view.fields, indices));
  for (const [trial, rows] of view.getRows(indices).entries()) {
    for (const [channel, row] of rows.entries()) selected.getRow(channel, trial).set(row);
  }
  return selected;
}

function readNamedChannels(
  functionName: string,
  signals: Signals,
  channels: readonly string[],
): [SignalView, number[]] {
  // Non-finite values are accepted, so that a channel that contains them can be dropped.
  const view = SignalView.read(functionName, signals, [2, 3], true);
  return [
    view,
    findChannels(
      functionName,
      view.fields.channels,
      rule.array(rule.string()).check(functionName, 'channels', channels),
    ),
  ];
}

/**
 * Selects channels by name, ignoring letter case and padding dots.
 *
 * @param signals A recording or epochs.
 * @param channels The channels to keep, in output order.
 * @returns A copy with those channels.
 * @throws `INVALID_INPUT` for an unknown name; `AMBIGUOUS_INPUT` if a name matches several.
 */
export function selectChannels<Input extends Signals>(
  signals: Input,
  channels: readonly string[],
): Processed<Input> {
  const [view, indices] = readNamedChannels('selectChannels', signals, channels);
  return copyChannels(view, indices).toSignals();
}

/**
 * Removes channels by name.
 *
 * @param signals A recording or epochs.
 * @param channels The channels to remove.
 * @returns A copy with the other channels.
 * @throws `INVALID_INPUT` for an unknown name; `INSUFFICIENT_DATA` if none remains.
 */
export function dropChannels<Input extends Signals>(
  signals: Input,
  channels: readonly string[],
): Processed<Input> {
  const [view, indices] = readNamedChannels('dropChannels', signals, channels);
  return copyChannels(
    view,
    [...view.fields.channels.keys()].filter((index) => !indices.includes(index)),
  ).toSignals();
}

/**
 * Renames channels.
 *
 * @param signals A recording or epochs.
 * @param names New names by old name, as in `{ 'EXG Channel 0': 'Fp1' }`.
 * @returns A renamed copy.
 * @throws `INVALID_INPUT` for an unknown old name or a duplicate new name.
 */
export function renameChannels<Input extends Signals>(
  signals: Input,
  names: Readonly<Record<string, string>>,
): Processed<Input> {
  const functionName = 'renameChannels';
  const renames = Object.entries(rule.required<object>().check(functionName, 'names', names));
  const [view, indices] = readNamedChannels(
    functionName,
    signals,
    renames.map(([oldName]) => oldName),
  );
  const { channels } = view.fields;
  for (const [index, [oldName, newName]] of renames.entries())
    channels[indices[index]] = rule.string().check(functionName, `the new name of ${oldName}`, newName);
  const duplicate = renames.find(
    ([, newName]) => channels.indexOf(newName) !== channels.lastIndexOf(newName),
  );
  if (duplicate)
    throw new MiError(
      'INVALID_INPUT',
      functionName,
      `two channels would be named ${describeValue(duplicate[1])}`,
    );
  return view.copyExcept().toSignals();
}
