"""Usage: read_with_mne.py DIRECTORY FILE...  Writes MNE's result for the nth file to DIRECTORY/n.json and DIRECTORY/n.f64."""

import json
import sys
from pathlib import Path

import mne

mne.set_log_level("ERROR")
output_directory = Path(sys.argv[1])
for index, path in enumerate(sys.argv[2:]):
    raw = mne.io.read_raw(path, preload=True)
    raw.get_data().tofile(output_directory / f"{index}.f64")
    events = [(annotation["onset"], annotation["duration"], annotation["description"]) for annotation in raw.annotations]
    if "stim" in raw.get_channel_types():
        triggers = mne.find_events(raw, mask=0xFFFF, shortest_event=1)
        events += [(sample / raw.info["sfreq"], 0, str(code)) for sample, _, code in triggers]
    summary = {
        "sampleRate": raw.info["sfreq"],
        "channels": raw.ch_names,
        "events": [
            {"onset": onset, "duration": duration if duration > 0 else 0, "label": label}
            for onset, duration, label in events
        ],
        "positions": [[axis if axis == axis else 0 for axis in channel["loc"][:3]] for channel in raw.info["chs"]],
    }
    (output_directory / f"{index}.json").write_text(json.dumps(summary, default=float))
