import { gzipSync } from 'node:zlib';
import { range } from '@mi/core';
import { decodeText, loadSignalLog } from '@mi/io';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { buildAsc, buildBlf, buildCandump, buildTrc, PLAIN_DBC, PLAIN_FRAMES } from '../builders/can';
import { buildMcap, createJsonTopic } from '../builders/mcap';
import { buildBusLoggingMdf, buildMeasuredMdf } from '../builders/mdf';
import { expectOnlyMiErrors } from '../helpers';

const DBC = `${PLAIN_DBC} SG_ Page M : 0|4@1+ (1,0) [0|0] "" X
 SG_ Level m0 : 15|4@0- (1,0) [0|0] "" X
VAL_ 256 SteeringAngle 8191 "Error" ;
SG_MUL_VAL_ 257 Level Page 0-3;
BA_ "ProtocolType" "J1939";
`;
const CSV = `time_s,yaw_rate_dps\n${range(9)
  .map((row) => `${row / 10},${row}\n`)
  .join('')}`;
const topics = [
  createJsonTopic(
    '/a',
    range(4).map((speed) => ({ speed })),
  ),
];
const columnData = [
  { name: 'time_s', data: [0, 0.1, 0.2] },
  { name: 'speed', data: [1, null, 3] },
];

const FILES: [string, string | Uint8Array, string?][] = [
  ['CSV', CSV],
  ['gzip', gzipSync(CSV)],
  [
    'VBO',
    '[header]\ntime\nvelocity kmh\n\n[column names]\ntime velocity\n\n[data]\n125959.90 036.0\n130000.00 072.0\n',
  ],
  [
    'JSON Lines',
    range(4)
      .map((row) => `{"time":${row},"a":{"b":[1,2]}}\n`)
      .join(''),
  ],
  ['candump', buildCandump(PLAIN_FRAMES), DBC],
  ['ASC', buildAsc(PLAIN_FRAMES) + buildAsc(PLAIN_FRAMES, true), DBC],
  ['TRC', buildTrc(PLAIN_FRAMES), DBC],
  ['BLF', buildBlf(PLAIN_FRAMES), DBC],
  ['uncompressed BLF', buildBlf(PLAIN_FRAMES, { isCompressed: false }), DBC],
  ['measured MDF', buildMeasuredMdf()],
  ['compressed MDF', buildMeasuredMdf({ isCompressed: true })],
  ['sorted bus logging MDF', buildBusLoggingMdf(PLAIN_FRAMES, 'signal data'), DBC],
  ['unfinalized MDF', buildBusLoggingMdf(PLAIN_FRAMES, 'unfinalized'), DBC],
  ['MCAP', await buildMcap(topics)],
  ['LZ4 MCAP', await buildMcap(topics, 'lz4')],
  ['Parquet', new Uint8Array(parquetWriteBuffer({ columnData, codec: 'UNCOMPRESSED' }))],
];

test.each(FILES)(
  'loadSignalLog returns a valid log or throws MiError for mutated %s',
  async (_, contents, dbc) => {
    const files = { log: Buffer.from(contents), ...(dbc && { dbc: Buffer.from(dbc) }) };
    await expectOnlyMiErrors(files, async (mutated) => {
      const { sampleRate, signals } = await loadSignalLog(mutated.log, {
        dbc: mutated.dbc && decodeText(mutated.dbc),
      });
      expect(sampleRate).toBeGreaterThan(0);
      expect(new Set(Object.values(signals).map(({ length }) => length)).size).toBe(1);
    });
  },
);
