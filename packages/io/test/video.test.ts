import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Clip, range, toNdArray } from '@mi/core';
import { cutClip, probeVideo, readClip, readClips, readFrames, writeVideo } from '@mi/io/node';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createTemporaryDirectory, hasFfmpeg } from '../../../test/environment';
import { matchMiError } from '../../../test/matchers';

const [WIDTH, HEIGHT, FRAME_COUNT] = [48, 32, 400];

/** Encodes `frame` as two base-20 digits, in gray levels that survive compression. */
function createNumberedFrame(frame: number) {
  const getDigit = (index: number) =>
    Math.floor(index / 3) % WIDTH < WIDTH / 2 ? Math.floor(frame / 20) : frame % 20;
  return toNdArray(
    new Uint8Array(HEIGHT * WIDTH * 3).map((_, index) => 12 * getDigit(index) + 12),
    [HEIGHT, WIDTH, 3],
  );
}

function readFrameNumber(image: Clip): number {
  const getDigit = (column: number) => Math.round(image.get(4, column, 1) / 12) - 1;
  return 20 * getDigit(1) + getDigit(image.shape[1] - 2);
}

const readFrameNumbers = (clip: Clip) =>
  range(clip.shape[0]).map((frame) => readFrameNumber(clip.pick(frame)));

describe.skipIf(!hasFfmpeg)('video', () => {
  let directory: string;
  let path: string;
  beforeAll(async () => {
    directory = mkdtempSync(join(tmpdir(), 'mi-test-'));
    path = join(directory, 'numbers.mp4');
    await writeVideo(path, range(FRAME_COUNT).map(createNumberedFrame), { frameRate: 10, compression: 5 });
  });
  afterAll(() => rmSync(directory, { recursive: true }));

  function transcodeVideo(name: string, ...options: string[]): string {
    execFileSync('ffmpeg', ['-v', 'error', '-i', path, ...options, join(directory, name)]);
    return join(directory, name);
  }

  test('probeVideo returns the size, duration and rate', async () => {
    expect(await probeVideo(path)).toEqual({ width: WIDTH, height: HEIGHT, duration: 40, frameRate: 10 });
  });

  test('readClip returns the last frame of each equal interval', async () => {
    const clip = await readClip(path, { start: 30.05, duration: 1, frames: 4, size: 16 });
    expect(clip.shape).toEqual([4, 16, 16, 3]);
    expect(readFrameNumbers(clip)).toEqual([302, 305, 307, 310]);
    expect(readFrameNumbers(await readClip(path, { start: 1, duration: 3, frames: 4 }))).toEqual([
      17, 24, 32, 39,
    ]);
    expect(readFrameNumbers(await readClip(path, { start: 39.8, frames: 4 }))).toEqual([398, 398, 399, 399]);
  });

  test('writeVideo preserves colors', async () => {
    const colorPath = join(directory, 'color.mp4');
    const pixels = new Uint8Array(2 * 15 * 17 * 3).map((_, index) => [200, 40, 90][index % 3]);
    await writeVideo(colorPath, toNdArray(pixels, [2, 15, 17, 3]), { frameRate: 1 });
    const { data } = await readClip(colorPath);
    expect(Math.max(...pixels.map((value, index) => Math.abs(value - data[index])))).toBeLessThan(3);
  });

  test.each([
    ['copy.mkv', '-c', 'copy'],
    ['copy.ts', '-c', 'copy'],
    ['late.mp4', '-c', 'copy', '-output_ts_offset', '7'],
    ['late.mkv', '-c', 'copy', '-output_ts_offset', '7'],
    ['sound-first.mkv', '-f', 'lavfi', '-i', 'sine=d=1', '-c:v', 'copy', '-c:a', 'aac'],
    ['reordered.avi', '-c:v', 'mpeg4', '-bf', '2', '-q:v', '1'],
    ['stills.avi', '-c:v', 'mjpeg', '-q:v', '1'],
  ])('readClips reads overlapping, unordered spans of %s', async (name, ...options) => {
    const starts = [39.7, 24.9, 25];
    const clips = await readClips(
      transcodeVideo(name, ...options),
      starts.map((start) => ({ start, duration: 0.3 })),
    );
    expect(clips.map(readFrameNumbers)).toEqual([
      [397, 398, 399],
      [249, 250, 251],
      [250, 251, 252],
    ]);
  });

  test('readFrames returns the times of a variable-rate video', async () => {
    const variableRatePath = transcodeVideo(
      'variable-rate.mp4',
      '-vf',
      "select='not(between(n,3,9))'",
      '-fps_mode',
      'vfr',
      '-crf',
      '5',
    );
    const collectFrames = async (frameRate?: number) => {
      const frames = [];
      for await (const { time, image } of readFrames(variableRatePath, { duration: 1.2, frameRate }))
        frames.push([time, readFrameNumber(image)]);
      return frames;
    };
    expect(await collectFrames()).toEqual([
      [0, 0],
      [0.1, 1],
      [0.2, 2],
      [1, 10],
      [1.1, 11],
    ]);
    expect(await collectFrames(2)).toEqual([
      [0, 0],
      [0.5, 2],
      [1, 10],
    ]);
  });

  test('readClip applies the display rotation', async () => {
    const [shortPath, rotatedPath] = [
      transcodeVideo('short.mp4', '-t', '0.2'),
      join(directory, 'rotated.mp4'),
    ];
    // The track's display matrix, from the identity to a quarter turn.
    const bytes = readFileSync(shortPath);
    const matrixOffset = bytes.indexOf('tkhd') + 44;
    for (const [index, value] of [0, 1, 0, -1, 0].entries())
      bytes.writeInt32BE(value * 2 ** 16, matrixOffset + 4 * index);
    writeFileSync(rotatedPath, bytes);
    const clip = await readClip(rotatedPath, { start: 0.1 });
    expect(clip.shape).toEqual([1, WIDTH, HEIGHT, 3]);
    expect(readFrameNumbers(clip.transpose(0, 2, 1, 3))).toEqual([1]);
    expect(readFrameNumbers(await readClip(shortPath, { start: 0.1, size: 16, fit: 'crop' }))).toEqual([1]);
  });

  test('cutClip writes exactly the requested frames', async () => {
    const clipPath = join(directory, 'cut.mp4');
    await cutClip(path, clipPath, { start: 12.3, duration: 0.4, compression: 5 });
    expect(readFrameNumbers(await readClip(clipPath))).toEqual([123, 124, 125, 126]);
  });

  test('cutClip throws ALREADY_EXISTS if the output is the input', async () => {
    await expect(cutClip(path, path)).rejects.toEqual(matchMiError('ALREADY_EXISTS', /the input video/));
  });

  test('reads and writes files whose names resemble an option or a protocol', async () => {
    const originalDirectory = process.cwd();
    process.chdir(createTemporaryDirectory());
    onTestFinished(() => process.chdir(originalDirectory));
    for (const name of ['-i x', 'concat:a|b', "a'; $(b) %03d"]) {
      copyFileSync(path, name);
      expect(readFrameNumbers(await readClip(name, { start: 1, duration: 0.1 }))).toEqual([10]);
    }
    await writeVideo('-i x.mp4', [createNumberedFrame(0)], { frameRate: 1 });
    expect(readdirSync('.')).toContain('-i x.mp4');
  });

  test('does not open URLs or the entries of playlists', async () => {
    const onRequest = vi.fn((_, response) => response.end(readFileSync(path)));
    const server = createServer(onRequest);
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/a.mp4`;
    await expect(readClip(url)).rejects.toThrow(/no such file/);
    const playlists = {
      'stream.m3u8': `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${url}\n#EXT-X-ENDLIST\n`,
      'list.mp4': 'ffconcat version 1.0\nfile numbers.mp4\n',
    };
    for (const [name, text] of Object.entries(playlists)) {
      writeFileSync(join(directory, name), text);
      await expect(readClip(join(directory, name))).rejects.toEqual(
        matchMiError('INVALID_FILE', /playlists/),
      );
    }
    expect(onRequest).not.toHaveBeenCalled();
  });

  test('readClip rejects a span past the end', async () => {
    await expect(readClip(path, { start: 39, duration: 3 })).rejects.toThrow(
      /lasts 40 s, so it has no clip from 39 s to 42 s/,
    );
  });

  test('readClip rejects the missing part of a truncated file', async () => {
    const [bytes, brokenPath] = [readFileSync(path), join(directory, 'broken.mp4')];
    writeFileSync(brokenPath, bytes.subarray(0, 0.8 * bytes.length));
    await expect(readClip(brokenPath, { start: 10, frames: 8 })).rejects.toEqual(
      matchMiError('INVALID_FILE', /broken.mp4/),
    );
  });

  test('probeVideo rejects a file that is not a video', async () => {
    const brokenPath = join(directory, 'broken.mp4');
    writeFileSync(brokenPath, 'not a video');
    await expect(probeVideo(brokenPath)).rejects.toEqual(matchMiError('INVALID_FILE', /broken.mp4/));
  });

  test('writeVideo leaves no file after an error', async () => {
    const emptyDirectory = createTemporaryDirectory();
    const frames = [createNumberedFrame(0), toNdArray(new Uint8Array(12), [2, 2, 3])];
    await expect(writeVideo(join(emptyDirectory, 'a.mp4'), frames, { frameRate: 1 })).rejects.toEqual(
      matchMiError('SHAPE_MISMATCH', /\[32, 48, 3\]/),
    );
    const scaled = toNdArray(new Float32Array(3).fill(0.5), [1, 1, 3]);
    await expect(writeVideo(join(emptyDirectory, 'a.mp4'), scaled, { frameRate: 1 })).rejects.toThrow(
      /0 to 255/,
    );
    expect(readdirSync(emptyDirectory)).toEqual([]);
  });

  const readAllFrameNumbers = async (videoPath: string, options?: object) =>
    (await Array.fromAsync(readFrames(videoPath, options))).map(({ image }) => readFrameNumber(image));
  const ENCODER_ARGUMENTS = [
    '-c:v',
    'libx264',
    '-crf',
    '5',
    '-g',
    '10',
    '-sc_threshold',
    '0',
    '-fps_mode',
    'passthrough',
  ];

  test('readClip holds a frame through a pause, and continues after it', async () => {
    const paused = transcodeVideo(
      'pause.mp4',
      '-t',
      '36',
      '-vf',
      'setpts=PTS+gte(N\\,20)*30/TB',
      ...ENCODER_ARGUMENTS,
      '-bf',
      '0',
    );
    expect(readFrameNumbers(await readClip(paused, { start: 31.6, duration: 0.8, frames: 4 }))).toEqual([
      19, 19, 21, 23,
    ]);
  });

  test('readFrames returns every frame of a time lapse', async () => {
    expect(
      await readAllFrameNumbers(
        transcodeVideo('lapse.mp4', '-frames:v', '4', '-vf', 'setpts=N*3/TB', ...ENCODER_ARGUMENTS),
      ),
    ).toEqual([0, 1, 2, 3]);
  });

  test('readFrames returns every frame of a variable-rate video with reordered frames', async () => {
    const selected = range(60).filter((frame) => frame < 30 || frame % 4 === 0);
    const video = transcodeVideo(
      'reordered.mov',
      '-vf',
      "select='lt(n,30)+lt(n,60)*not(mod(n,4))'",
      ...ENCODER_ARGUMENTS,
    );
    expect(await readAllFrameNumbers(video)).toEqual(selected);
  });

  test.each(['mp4', 'mkv', 'ts'])(
    'readClip names a damaged interval of a %s file, and reads the rest',
    async (extension) => {
      const video = transcodeVideo(
        `damaged.${extension}`,
        ...ENCODER_ARGUMENTS,
        '-bf',
        '0',
        '-cluster_time_limit',
        '900',
      );
      const bytes = readFileSync(video);
      // 188 bytes are one packet of a transport stream.
      const [start, end] = [0.4, 0.6].map((fraction) => 188 * Math.round((fraction * bytes.length) / 188));
      writeFileSync(video, bytes.fill(0, start, end + 188));
      await expect(readClip(video, { start: 10, duration: 20, frames: 8, size: 2 })).rejects.toEqual(
        matchMiError('INVALID_FILE', /damaged from [\d.]+ s to [\d.]+ s/),
      );
      expect(readFrameNumbers(await readClip(video, { start: 38, duration: 0.2 }))).toEqual([380, 381]);
    },
  );

  test.each([
    ['one lost frame', 0],
    ['errors inside one frame', 0.5],
  ])('readClip names the interval from %s to the next keyframe', async (_, intactFraction) => {
    const video = join(directory, `frame-${intactFraction}.mp4`);
    const input = ['-f', 'lavfi', '-i', 'testsrc2=s=96x64:r=25:d=3'];
    execFileSync('ffmpeg', ['-v', 'error', ...input, '-g', '25', '-bf', '0', '-sc_threshold', '0', video]);
    const report = execFileSync('ffprobe', ['-v', 'error', '-show_packets', '-of', 'json', video]);
    const packet = JSON.parse(report.toString()).packets[35];
    const [offset, size] = [Number(packet.pos), Number(packet.size)];
    writeFileSync(
      video,
      readFileSync(video).fill(0, offset + Math.floor(intactFraction * size), offset + size),
    );
    await expect(readClip(video, { start: 1.7, duration: 0.2, size: 2 })).rejects.toEqual(
      matchMiError('INVALID_FILE', /damaged from 1.4\d* s to 2(.0*)? s/),
    );
    const spans = [1, 2].map((start) => ({ start, duration: 0.4 }));
    expect((await readClips(video, spans, { size: 2 })).map(({ shape }) => shape[0])).toEqual([10, 10]);
  });

  test.each([
    [
      'a transport stream that starts between keyframes',
      'cut.ts',
      ['-ss', '0.3', '-c', 'copy', '-copyinkf'],
      10,
    ],
    [
      'a file whose audio starts first',
      'late.flv',
      ['-itsoffset', '-2', '-f', 'lavfi', '-i', 'sine=d=9', '-c:v', 'copy', '-c:a', 'aac'],
      0,
    ],
  ])(
    'cutClip and readClip count from the first decodable frame of %s',
    async (_, name, options, firstFrame) => {
      const [video, clipPath] = [join(directory, name), join(directory, `${name}.mp4`)];
      execFileSync('ffmpeg', [
        '-v',
        'error',
        '-i',
        transcodeVideo(`gop-${name}.mp4`, '-t', '6', ...ENCODER_ARGUMENTS, '-bf', '0'),
        ...options,
        video,
      ]);
      await cutClip(video, clipPath, { start: 3, duration: 0.2, compression: 5 });
      const expected = [firstFrame + 30, firstFrame + 31];
      expect([
        readFrameNumbers(await readClip(video, { start: 3, duration: 0.2 })),
        await readAllFrameNumbers(clipPath),
      ]).toEqual([expected, expected]);
    },
  );

  test('probeVideo measures the rate of a WebM file with millisecond timestamps and no duration', async () => {
    const filter = 'settb=1/1000,setpts=N*33+mod(N\\,3)';
    const video = transcodeVideo(
      'live.webm',
      '-frames:v',
      '60',
      '-vf',
      filter,
      '-fps_mode',
      'passthrough',
      '-enc_time_base',
      '1:1000',
      '-c:v',
      'libvpx',
      '-live',
      '1',
    );
    expect((await probeVideo(video)).frameRate).toBeCloseTo(30, -0.5);
  });

  function concatenateStreams(name: string, ...secondPartOptions: string[]): string {
    const parts = [
      transcodeVideo(`1-${name}`, '-t', '3', ...ENCODER_ARGUMENTS),
      transcodeVideo(`2-${name}`, '-ss', '3', '-t', '3', ...ENCODER_ARGUMENTS, ...secondPartOptions),
    ];
    writeFileSync(join(directory, name), Buffer.concat(parts.map((part) => readFileSync(part))));
    return join(directory, name);
  }

  test('readClip reads concatenated transport streams as one video', async () => {
    expect(readFrameNumbers(await readClip(concatenateStreams('joined.ts')))).toEqual(range(60));
  });

  test('readClip crops the center after a change of resolution', async () => {
    const video = concatenateStreams('resized.ts', '-s', `${2 * WIDTH}x${2 * HEIGHT}`);
    expect(
      readFrameNumbers(await readClip(video, { start: 2.9, duration: 0.3, size: 16, fit: 'crop' })),
    ).toEqual([29, 30, 31]);
  });

  test('readClip converts non-square pixels', async () => {
    const video = transcodeVideo(
      'anamorphic.mp4',
      '-t',
      '0.1',
      '-vf',
      'drawbox=20:8:8:16:white:fill,setsar=2',
      ...ENCODER_ARGUMENTS,
    );
    expect(await probeVideo(video)).toMatchObject({ width: 2 * WIDTH, height: HEIGHT });
    const clip = await readClip(video, { size: HEIGHT, fit: 'crop' });
    const countWhitePixels = (getLevel: (index: number) => number) =>
      range(HEIGHT).filter((index) => getLevel(index) > 128).length;
    expect([
      countWhitePixels((x) => clip.get(0, 16, x, 1)),
      countWhitePixels((y) => clip.get(0, y, 16, 1)),
    ]).toEqual([16, 16]);
  });

  test('readClip finds the frame just before a keyframe of a fragmented MP4', async () => {
    const video = transcodeVideo(
      'fragmented.mp4',
      '-t',
      '4',
      ...ENCODER_ARGUMENTS,
      '-movflags',
      'frag_keyframe+empty_moov',
    );
    expect(readFrameNumbers(await readClip(video, { start: 1.9, duration: 0.1 }))).toEqual([19]);
  });

  test('readFrames reads a file whose audio outlasts the video', async () => {
    const video = transcodeVideo(
      'audio.wmv',
      '-f',
      'lavfi',
      '-i',
      'sine=d=6',
      '-vf',
      'trim=end=2',
      '-q:v',
      '1',
    );
    expect(await readAllFrameNumbers(video)).toEqual(range(20));
  });

  test('readFrames stops when aborted', async () => {
    const controller = new AbortController();
    const frames = readFrames(path, { signal: controller.signal });
    await frames.next();
    controller.abort(new Error('aborted by the caller'));
    await expect(frames.next()).rejects.toThrow('aborted by the caller');
  });
});

test('writeVideo throws INVALID_INPUT if frames is not iterable', async () => {
  await expect(
    writeVideo(join(createTemporaryDirectory(), 'a.mp4'), {} as never, { frameRate: 1 }),
  ).rejects.toEqual(matchMiError('INVALID_INPUT', 'frames'));
});

test('probeVideo throws UNAVAILABLE without ffprobe', async () => {
  vi.stubEnv('PATH', createTemporaryDirectory());
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(probeVideo(import.meta.filename)).rejects.toEqual(
    matchMiError('UNAVAILABLE', /install ffmpeg/),
  );
});
