"""Usage: write_logs.py DIRECTORY [SAMPLE...]

Writes seeded logs to DIRECTORY with python-can, asammdf, mcap and pyarrow, and what the peers decode from them to
DIRECTORY/expected.json. That file also lists the CAN frames of each SAMPLE.
"""

import json
import sys
from pathlib import Path

import asammdf
import can
import cantools
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from mcap.writer import CompressionType, Writer

ROW_COUNT = 200
directory = Path(sys.argv[1])
random = np.random.default_rng(1)
times = np.arange(ROW_COUNT) / 100


def build_dbc():
    """Returns messages whose signals have random widths, signs and scales, in both byte orders and in CAN FD."""
    lines = ['VERSION ""']
    for index, (frame_id, length, order) in enumerate([(0x123, 8, 1), (0x124, 8, 0), (0x81234567, 8, 0), (0x125, 64, 1)]):
        lines.append(f"BO_ {frame_id} M{index}: {length} X")
        position = 0
        while position < 8 * length:
            width = min(int(random.integers(1, 34)), 8 * length - position)
            layout = f"{position if order else position ^ 7}|{width}@{order}{random.choice(['+', '-'])}"
            lines.append(f' SG_ S{index}_{position} : {layout} ({random.choice([1, 0.25, -3])},{random.integers(-9, 9)}) [0|0] "" X')
            position += width
    return "\n".join(lines) + "\n"


def write_can_logs():
    (directory / "random.dbc").write_text(build_dbc())
    database = cantools.database.load_file(directory / "random.dbc")
    frames = [
        can.Message(
            timestamp=1.7e9 + time,
            arbitration_id=message.frame_id,
            is_extended_id=message.is_extended_frame,
            is_fd=message.length > 8,
            data=random.bytes(message.length),
            channel=1,
        )
        for time in times
        for message in database.messages
    ]
    expected = {}
    for extension in ["log", "asc", "blf", "trc", "mf4", "asc.gz"]:
        name = f"frames.{extension}"
        # python-can does not write CAN FD to TRC.
        written = [frame for frame in frames if not (frame.is_fd and extension == "trc")]
        with can.Logger(directory / name) as logger:
            for frame in written:
                logger.on_message_received(frame)
        expected[name] = {}
        for frame in written:
            for signal, value in database.decode_message(frame.arbitration_id, frame.data).items():
                expected[name].setdefault(signal, []).append(value)
    return expected


def write_measurements():
    conversions = {
        "linear": {"a": 0.5, "b": -3},
        "rational": {"P1": 1, "P2": 2, "P3": 3, "P4": 0, "P5": 1, "P6": 300},
        "table": {"raw_0": 0, "phys_0": 5, "raw_1": 50, "phys_1": 6, "raw_2": 90, "phys_2": -2, "interpolation": True},
        "ranges": {"lower_0": 0, "upper_0": 30, "phys_0": 1, "lower_1": 40, "upper_1": 70, "phys_1": 2, "default": 9},
    }
    mdf = asammdf.MDF(version="4.10")
    mdf.configure(write_fragment_size=1024)
    types = ["<u1", "<i2", ">i2", ">u4", "<i8", "<f4", ">f8"]
    mdf.append([asammdf.Signal(random.uniform(-100 * ("u" not in kind), 100, ROW_COUNT).astype(kind), times, name=f"plain{index}") for index, kind in enumerate(types)])
    for name, conversion in conversions.items():
        mdf.append(asammdf.Signal(random.uniform(0, 100, ROW_COUNT).astype("<f4"), times, name=name, conversion=conversion))
    signals = {signal.name: signal.samples.tolist() for signal in mdf.iter_channels()}
    for compression in range(3):
        mdf.save(directory / f"measured-{compression}.mf4", compression=compression)
    return {f"measured-{compression}.mf4": signals for compression in range(3)}


def write_parquet():
    columns = {"a": random.normal(size=ROW_COUNT), "b": random.integers(-9, 9, ROW_COUNT), "c": random.random(ROW_COUNT) > 0.5}
    timestamps = pa.array(1_700_000_000_000_000_000 + np.arange(ROW_COUNT) * 10_000_000, pa.timestamp("ns"))
    codecs = ["snappy", "zstd", "gzip"]
    for codec in codecs:
        pq.write_table(pa.table({"timestamp": timestamps, **columns}), directory / f"{codec}.parquet", compression=codec, row_group_size=64)
    return {f"{codec}.parquet": {name: values.astype(float).tolist() for name, values in columns.items()} for codec in codecs}


def write_mcap():
    values = random.normal(size=ROW_COUNT).round(2).tolist()
    for compression in ["ZSTD", "LZ4"]:
        with open(directory / f"{compression}.mcap", "wb") as file:
            writer = Writer(file, chunk_size=2000, compression=CompressionType[compression])
            writer.start()
            channel = writer.register_channel("/a", "json", 0)
            for row, value in enumerate(values):
                writer.add_message(channel, row * 10_000_000, json.dumps({"x": value}).encode(), 0)
            writer.finish()
    return {f"{compression}.mcap": {"x": values} for compression in ["ZSTD", "LZ4"]}


def read_frames(path):
    """Returns [time, id, payload] for each data frame."""
    if not path.endswith(".mf4"):
        frames = [frame for frame in can.LogReader(path) if not (frame.is_error_frame or frame.is_remote_frame)]
        return [[frame.timestamp, frame.arbitration_id, frame.data.hex()] for frame in frames]
    mdf = asammdf.MDF(path)
    frames = []
    for group, _ in mdf.channels_db["CAN_DataFrame"]:
        ids, lengths, payloads = (mdf.get(f"CAN_DataFrame.{field}", group) for field in ["ID", "DataLength", "DataBytes"])
        rows = zip(ids.timestamps.tolist(), ids.samples.tolist(), lengths.samples, payloads.samples)
        frames += [[time, frame_id, bytes(payload[: int(length)]).hex()] for time, frame_id, length, payload in rows]
    return sorted(frames, key=lambda frame: frame[0])


result = {
    "signals": write_can_logs() | write_measurements() | write_parquet() | write_mcap(),
    "frames": {path: read_frames(path) for path in sys.argv[2:]},
}
(directory / "expected.json").write_text(json.dumps(result))
