import { Random, range } from '@mi/core';
import { parseTable } from '@mi/io';
import { describe, expect, test } from 'vitest';
import { expectClose } from '../../../../test/matchers';
import { FileContext } from '../../src/file/context';
import { createMemoryFile } from '../../src/file/input-file';
import { TableReader } from '../../src/text/table-reader';

const ROW_COUNT = 20_000;

/** Builds about five chunks of rows, with numbers of every length, in a mix of notations. */
function buildRows(): string[] {
  const random = new Random(1);
  return range(ROW_COUNT).map((row) => {
    const value = random.normal() * 10 ** random.integer(8);
    const notations = [
      value.toFixed(random.integer(6)),
      String(value),
      value.toExponential(3),
      ` ${value.toFixed(1)}`,
      `"${value}"`,
      '',
      'NaN',
    ];
    return `${row / 8},label ${row >> 6},${notations[random.integer(notations.length)]},${'unused'.repeat(6)}`;
  });
}

describe('TableReader.readChunks', () => {
  const rows = buildRows();

  test.each(
    Object.entries({
      'LF line ends': rows.join('\n'),
      'CR LF line ends': rows.join('\r\n'),
      'CR line ends': rows.join('\r'),
      'decimal commas': rows.join('\n').replaceAll(',', ';').replaceAll('.', ','),
      'blank rows and comments': rows.toSpliced(15_000, 0, '', ',,,', '# comment').join('\n'),
      'quoted line breaks': rows.map((row) => row.replace(/label \d+/, '"a,\n\n\n$&"')).join('\n'),
    }),
  )('equals parseTable on text with %s', (name, body) => {
    const text = `${['time', 'label', 'value', 'note'].join(name === 'decimal commas' ? ';' : ',')}\n${body}`;
    const reader = new TableReader(createMemoryFile(new FileContext('test'), Buffer.from(text)), {});
    const chunks = Array.from(
      reader.readChunks({ numeric: [2], text: [1] }),
      ({ numbers, texts, rowCount, getLine }) => ({
        values: [...numbers[0]],
        labels: texts[0],
        lines: range(rowCount).map(getLine),
      }),
    );
    const table = parseTable(text);
    expect([chunks.length > 2, table.rowCount]).toEqual([true, ROW_COUNT]);
    expectClose(
      chunks.flatMap(({ values }) => values),
      table.numbers('value', { allowMissing: true }),
      { tolerance: 0 },
    );
    expectClose(
      chunks.flatMap(({ lines }) => lines),
      range(ROW_COUNT).map((row) => table.line(row)),
      { tolerance: 0 },
    );
    expect(chunks.flatMap(({ labels }) => labels).join()).toBe(table.text('label').join());
  });
});
