"""The pylsl end of the LSL tests. The first argument selects a role, and the second is its JSON configuration."""

import json
import sys
import time

import numpy as np
import pylsl


def run_amplifier(name, channels, sample_rate, unit="microvolts", data_path=None, dropout=None):
    """Streams in real time until killed. Samples come from a Float32 [samples, channels] file, in a loop; without
    one, channel c of sample n is n + c / 8. `dropout` is a range of sample indices that is not sent."""
    info = pylsl.StreamInfo(name, "EEG", len(channels), sample_rate, "float32", "")
    info.set_channel_labels(channels)
    info.set_channel_units(unit)
    outlet = pylsl.StreamOutlet(info)
    data = np.fromfile(data_path, np.float32).reshape(-1, len(channels)) if data_path else None
    while not outlet.wait_for_consumers(1):
        pass
    start_time = pylsl.local_clock()
    print(json.dumps({"startTime": start_time}), flush=True)
    sample_index = 0
    while True:
        time.sleep(0.004)
        while (timestamp := start_time + sample_index / sample_rate) <= pylsl.local_clock():
            sample = sample_index + np.arange(len(channels)) / 8 if data is None else data[sample_index % len(data)]
            if not (dropout and dropout[0] <= sample_index < dropout[1]):
                outlet.push_sample(sample.tolist(), timestamp)
            sample_index += 1


def run_marker_inlet(name):
    """Prints each marker with its timestamp, on the LSL clock and as Unix time, until killed."""
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", name)[0])
    inlet.open_stream()
    print(json.dumps({"isConnected": True}), flush=True)
    while True:
        (label,), timestamp = inlet.pull_sample()
        unix_time = timestamp + time.time() - pylsl.local_clock()
        print(json.dumps({"label": label, "timestamp": timestamp, "unixTime": unix_time}), flush=True)


{"amplifier": run_amplifier, "markers": run_marker_inlet}[sys.argv[1]](**json.loads(sys.argv[2]))
