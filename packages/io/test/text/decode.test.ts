import { decodeLines, decodeText, parseTable } from '@mi/io';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../../test/matchers';

const WORDS = ['°', 'µV', 'café', 'Tür öffnen', 'm/s²', 'Größe', 'ñ', '±', 'N·m', 'Überholen'];

describe('decodeText', () => {
  test.each(['utf8', 'latin1'] as const)('decodes mostly ASCII text in %s', (encoding) => {
    const texts = WORDS.flatMap((word) => [word, `time,${word}\n0,1\n`, `${'1,x\n'.repeat(5000)}2,${word}`]);
    expect(texts.map((text) => decodeText(Buffer.from(text, encoding)))).toEqual(texts);
  });

  test('decodes the characters that Windows-1252 adds to Latin-1', () => {
    expect(decodeText(Buffer.from('\x93a\x94 \x96 5 \x80', 'latin1'))).toBe('“a” – 5 €');
  });

  test('removes the byte order mark of UTF-8 and UTF-16', () => {
    const text = 'angle (°)\n1\n';
    const encode = (encoding: BufferEncoding) => Buffer.from(`\ufeff${text}`, encoding);
    const files = [encode('utf8'), encode('utf16le'), encode('utf16le').swap16()];
    expect(files.map(decodeText)).toEqual([text, text, text]);
    expect(files.map((file) => parseTable(file).columns)).toEqual(files.map(() => ['angle (°)']));
  });

  test('throws INVALID_FILE for binary data', () => {
    expect(() => decodeText(Uint8Array.of(200, 1, 2, 3, 250))).toThrow(
      matchMiError('INVALID_FILE', 'binary'),
    );
  });
});

describe('decodeLines', () => {
  test.each(['utf8', 'latin1'] as const)('gives the same lines for any chunking of %s', async (encoding) => {
    const bytes = Buffer.from('time\r\n\r\nangle (°)\rTür\nlast', encoding);
    for (const chunkBytes of [1, 2, 3, 100]) {
      async function* readChunks() {
        for (let offset = 0; offset < bytes.length; offset += chunkBytes)
          yield bytes.subarray(offset, offset + chunkBytes);
      }
      expect((await Array.fromAsync(decodeLines(readChunks()))).flat()).toEqual([
        'time',
        '',
        'angle (°)',
        'Tür',
        'last',
      ]);
    }
  });
});
