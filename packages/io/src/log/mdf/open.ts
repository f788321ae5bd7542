import type { InputFile } from '../../file/input-file';
import { CanSource } from '../can/source';
import type { LogSettings } from '../options';
import type { ChannelFilter, LogChannel, LogSource, RowBatch } from '../source';
import { isCanFrameGroup, readCanFrames } from './bus-logging';
import { interleaveByTime, MdfFile } from './file';
import { isFloatChannel, isNumericChannel } from './records';
import { type ChannelGroup, type DataGroup, type MdfChannel, VARIABLE_LENGTH } from './structure';

/** Matches the channels of bus events other than measurements. */
const BUS_EVENT_CHANNEL = /^(CAN|LIN|FLX|ETH)_[A-Za-z]+\./;

interface Measurement {
  group: ChannelGroup;
  channel: MdfChannel;
}

function listMeasurements(mdf: MdfFile): Measurement[] {
  const isMeasurement = (channel: MdfChannel) =>
    !channel.isTimeMaster &&
    channel.type !== VARIABLE_LENGTH &&
    isNumericChannel(channel) &&
    !BUS_EVENT_CHANNEL.test(channel.name);
  return mdf.dataGroups
    .flatMap(({ channelGroups }) => channelGroups)
    .filter(({ cycleCount, channels }) => cycleCount > 0 && channels.some(({ isTimeMaster }) => isTimeMaster))
    .flatMap((group) => group.channels.filter(isMeasurement).map((channel) => ({ group, channel })));
}

function describeMeasurement(mdf: MdfFile, { group, channel }: Measurement, groupNumber: number): LogChannel {
  const { unit, apply } = mdf.getConversion(channel);
  const range = Float64Array.of(0, 2 ** channel.bitCount - 3, 2 ** (channel.bitCount - 1));
  apply?.(range);
  return {
    name: channel.name,
    group: group.name || `group ${groupNumber}`,
    unit: channel.unit || unit,
    // A float may hold a magnitude, so its signedness is unknown.
    isSigned: isFloatChannel(channel) ? undefined : channel.dataType >= 2 || range.some((value) => value < 0),
  };
}

function openMeasurements(mdf: MdfFile, measurements: Measurement[]): LogSource {
  const indicesByGroup = Map.groupBy(measurements.keys(), (index) => measurements[index].group);
  const groupNumbers = new Map(indicesByGroup.keys().map((group, index) => [group, index + 1]));

  function* readDataGroup(dataGroup: DataGroup, filter: ChannelFilter): Generator<RowBatch> {
    const groups = dataGroup.channelGroups.flatMap((group) => {
      const readTimes = indicesByGroup.has(group) ? mdf.createTimeReader(group) : undefined;
      const readers = (indicesByGroup.get(group) ?? []).filter(filter).flatMap((index) => {
        const readValues = mdf.createChannelReader(group, measurements[index].channel);
        return readValues ? { index, readValues } : [];
      });
      return readTimes ? { group, readTimes, readers } : [];
    });
    if (groups.length === 0) return;
    for (const chunk of mdf.readRecords(dataGroup)) {
      for (const { group, readTimes, readers } of groups) {
        const records = chunk.get(group);
        if (!records) continue;
        if (readers.length > 0) {
          const channels = new Map(
            readers.map(({ index, readValues }) => [index, { values: readValues(records) }]),
          );
          yield { times: readTimes(records), channels };
        } else if (records.firstIndex === 0) {
          // The first record of every group counts, so that time 0 does not depend on the selection.
          yield {
            times: readTimes({ ...records, offsets: records.offsets.subarray(0, 1) }),
            channels: new Map(),
          };
        }
      }
      if (groups.every(({ readers }) => readers.length === 0)) return;
    }
  }

  return {
    format: 'MDF',
    layout: 'groups',
    channels: measurements.map((measurement) =>
      describeMeasurement(mdf, measurement, groupNumbers.get(measurement.group) ?? 0),
    ),
    read: (filter) =>
      interleaveByTime(
        mdf.dataGroups.map((dataGroup) => readDataGroup(dataGroup, filter)),
        ({ times }) => times[times.length - 1],
      ),
    getChannelError(index) {
      const { channel } = measurements[index];
      if (mdf.getConversion(channel).apply) return undefined;
      const message = `channel "${channel.name}" has a formula or text conversion, which is not supported`;
      return mdf.file.context.createError(message, 'UNSUPPORTED_FORMAT');
    },
  };
}

/** Opens an ASAM MDF 4 file: its CAN frames if `settings.dbc` is set or it has nothing else, and otherwise its measured channels. */
export async function openMdf(file: InputFile, settings: LogSettings): Promise<LogSource> {
  const mdf = await MdfFile.open(file);
  const measurements = listMeasurements(mdf);
  const hasFrames = mdf.dataGroups.some(({ channelGroups }) => channelGroups.some(isCanFrameGroup));
  if (hasFrames && (settings.dbc !== undefined || measurements.length === 0)) {
    return new CanSource(file.context, settings, 'MDF', (sink) => readCanFrames(mdf, sink), 'groups');
  }
  if (measurements.length > 0) return openMeasurements(mdf, measurements);
  throw file.context.createError(
    'MDF file has no CAN frames and no numeric channel with times',
    'INSUFFICIENT_DATA',
  );
}
