// Decode a J1939 log with its DBC, and round-trip part of a simulated EEG recording through EDF.
import { formatEdf, parseDriveLog, parseEeg } from '@mi/io';
import { simulateEeg, simulateScenes } from '@mi/simulate';

const dbc = `BO_ 2565868030 VDC2: 8 ECU
 SG_ SteeringWheelAngle : 0|16@1+ (0.0009765625,-31.374) [-31.374|31.374] "rad" ECU
BA_ "ProtocolType" "J1939";`;
const frames = `(0.0) can0 18F0090B#7F7E
(0.1) can0 18F0090B#FFFF
(0.2) can0 18F0090B#7F7F`;

// In Node, readDriveLog(path, { dbc }) and readEeg(path) from '@mi/io/node' take paths.
const { signals, notes } = parseDriveLog(frames, { dbc });
console.log('steering angle in degrees:', signals.steeringAngle, notes);

const recording = simulateEeg(simulateScenes({ count: 4 }), { eventLabels: 'label' });
const bytes = formatEdf(recording);
console.log(`simulated EEG: ${recording.channels.length} channels in ${bytes.length} bytes of EDF`);

const excerpt = await parseEeg('simulated.edf', bytes, { start: 5, duration: 12, channels: ['C3', 'C4'] });
for (const { onset, label } of excerpt.events) console.log(`${label} at ${onset} s`);
