import { concatenateParts, type FileSet, f32, i16, i32, MULTIPLEXED_SAMPLES, SAMPLE_ROWS } from './bytes';

const ENCODERS = { INT_16: i16, INT_32: i32, IEEE_FLOAT_32: f32 };

/** Builds a set with SAMPLE_ROWS at 4 Hz, a resolution of 0.5 uV and Windows-1252 text. */
export function buildBrainVision(
  format: keyof typeof ENCODERS | 'ASCII',
  orientation = 'MULTIPLEXED',
): FileSet {
  const lines =
    orientation === 'MULTIPLEXED'
      ? SAMPLE_ROWS[0].map((_, sample) => MULTIPLEXED_SAMPLES.slice(2 * sample, 2 * sample + 2))
      : SAMPLE_ROWS;
  const stored = lines.map((line) => line.map((value) => 2 * value));
  const header = [
    'Brain Vision Data Exchange Header File Version 1.0',
    '[Common Infos]\r\nDataFile=a.eeg\r\nMarkerFile=a.vmrk',
    `DataFormat=${format === 'ASCII' ? 'ASCII' : 'BINARY'}\r\nDataOrientation=${orientation}`,
    'NumberOfChannels=2\r\nDataPoints=8\r\n; SamplingInterval=1\r\nSamplingInterval=250000',
    format === 'ASCII'
      ? '[ASCII Infos]\r\nDecimalSymbol=,\r\nSkipLines=1\r\nSkipColumns=0'
      : `[Binary Infos]\r\nBinaryFormat=${format}`,
    '[Channel Infos]\r\nCh1=C3,,0.5,µV\r\nCh2=C4,,0.0005,mV',
    '[Coordinates]\r\nCh1=1,-45,0\r\nCh2=1,90,90',
  ];
  const markers = [
    'Brain Vision Data Exchange Marker File, Version 1.0',
    '[Common Infos]\r\nDataFile=a.eeg\r\n[Marker Infos]',
    'Mk1=New Segment,,1,1,0\r\nMk2=Stimulus,S  1,3,2,0\r\nMk3=Comment,zurück\\1 los,6,1,0',
  ];
  const data =
    format === 'ASCII'
      ? ['title\n', stored.map((line) => `${line.map((value) => `${value},0`).join(' ')}\n`)]
      : ENCODERS[format](...stored.flat());
  return {
    name: 'a.vhdr',
    contents: concatenateParts(header.join('\r\n')),
    companions: { 'a.eeg': concatenateParts(data), 'a.vmrk': concatenateParts(markers.join('\r\n')) },
  };
}
