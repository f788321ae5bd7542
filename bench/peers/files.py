"""Peers of suites/files.ts. Each reads a whole file, and reports its time and the mean magnitude of its signals."""

from pathlib import Path

import numpy as np
from harness import measure_median_milliseconds

# Ten messages at 100 Hz, of which the DBC defines three.
MESSAGE_COUNT = 10
DBC = """VERSION ""
BO_ 256 Steering: 8 X
 SG_ SteeringAngle : 3|12@0- (1.5,0) [0|0] "deg" X
 SG_ SteeringRate : 32|16@1- (0.1,0) [0|0] "deg/s" X
BO_ 257 Motion: 8 X
 SG_ YawRate : 1|10@0+ (0.244,-125) [0|0] "deg/s" X
 SG_ LateralAcceleration : 33|10@0+ (0.03589,-18.375) [0|0] "m/s^2" X
BO_ 258 Wheels: 8 X
 SG_ VehicleSpeed : 47|16@0+ (0.01,0) [0|0] "km/h" X
"""


def measure_reader(read_signals, timing, compute_magnitude=lambda signals: np.mean([np.abs(signal).mean() for signal in signals])):
    return {"milliseconds": measure_median_milliseconds(read_signals, **timing), "magnitude": float(compute_magnitude(read_signals()))}


def read_with_mne(path, timing):
    import mne

    # Without preload, get_data reads directly into its result, which saves a copy.
    return measure_reader(lambda: mne.io.read_raw(path, verbose="ERROR").get_data(), timing, lambda volts: np.abs(volts).mean() * 1e6)


def read_with_pandas(path, timing):
    import pandas as pd

    return measure_reader(lambda: pd.read_csv(path, dtype=np.float64), timing, lambda table: table.drop(columns="time").abs().to_numpy().mean())


def write_mdf_frames(path, times, ids, payloads):
    """Writes the layout of python-can's MF4 writer in one call, since that writer appends frame by frame."""
    import asammdf
    from can.io import mf4

    frames = np.zeros(len(times), mf4.STD_DTYPE)
    frames["CAN_DataFrame.BusChannel"] = 1
    frames["CAN_DataFrame.ID"] = ids
    frames["CAN_DataFrame.DLC"] = frames["CAN_DataFrame.DataLength"] = 8
    frames["CAN_DataFrame.DataBytes"][:, :8] = payloads
    source = asammdf.Source("CAN", "CAN", "", asammdf.Source.SOURCE_BUS, asammdf.Source.BUS_TYPE_CAN)
    mdf = asammdf.MDF(version="4.10")
    mdf.append(asammdf.Signal(frames, times, name="CAN_DataFrame", source=source))
    mdf.save(path, compression=2)


def write_can_log(path, dbc):
    import can

    Path(dbc).write_text(DBC)
    # asammdf is vectorized, so it gets a file that amortizes its fixed costs.
    frame_count = 2_000_000 if path.endswith(".mf4") else 200_000
    rows = np.arange(frame_count)
    times, ids = rows // MESSAGE_COUNT / 100, 256 + rows % MESSAGE_COUNT
    payloads = np.random.default_rng(1).integers(0, 256, (frame_count, 8), np.uint8)
    if path.endswith(".mf4"):
        write_mdf_frames(path, times, ids, payloads)
        return {"frameCount": frame_count}
    with can.Logger(path) as logger:
        for time, frame_id, payload in zip(times.tolist(), ids.tolist(), payloads):
            logger(can.Message(1.7e9 + time, frame_id, is_extended_id=False, data=payload.tobytes(), channel=0))
    return {"frameCount": frame_count}


def decode_with_cantools(path, dbc, timing):
    import can
    import cantools

    def read_signals():
        messages = {message.frame_id: message for message in cantools.database.load_file(dbc).messages}
        signals = {signal.name: [] for message in messages.values() for signal in message.signals}
        for frame in can.LogReader(path):
            if message := messages.get(frame.arbitration_id):
                for name, value in message.decode_simple(frame.data, decode_choices=False).items():
                    signals[name].append(value)
        return signals.values()

    return measure_reader(read_signals, timing)


def decode_with_asammdf(path, dbc, timing):
    import asammdf

    def read_signals():
        with asammdf.MDF(path, process_bus_logging=False) as mdf, mdf.extract_bus_logging({"CAN": [(dbc, 0)]}) as decoded:
            return [signal.samples for signal in decoded.iter_channels()]

    return measure_reader(read_signals, timing)
