import { formatCsv, parseTable } from '@mi/io';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';

const PLAIN_CSV = 'file,start,label\na.csv,9.5,normal\nb.csv,-1234.25,sharp\nc.csv,3,normal\n';

function parseTurns(text, options?) {
  const table = parseTable(text, options);
  return [table.text('file'), [...table.numbers('start')], table.labels('label')];
}

describe('parseTable', () => {
  const semicolons = PLAIN_CSV.replaceAll(',', ';');
  const commas = semicolons.replace(/(\d)\.(\d)/g, '$1,$2');
  test.each(
    Object.entries({
      semicolons,
      tabs: PLAIN_CSV.replaceAll(',', '\t'),
      'decimal commas': commas,
      'thousands points': commas.replace('1234', '1.234'),
      'thousands spaces': commas.replace('1234', '1\u00a0234'),
      'thousands commas': PLAIN_CSV.replace('-1234.25', '"-1,234.25"'),
      'accounting parentheses': PLAIN_CSV.replace('-1234.25', '(1234.25)'),
      'a typographic minus': PLAIN_CSV.replace('-', '−'),
      exponents: PLAIN_CSV.replace('9.5', '0.95E+01'),
      'Windows line ends and a byte-order mark': `\ufeff${PLAIN_CSV.replace('file', '"file"').replaceAll('\n', '\r\n')}`,
      'old Mac line ends': PLAIN_CSV.replaceAll('\n', '\r'),
      'no last line end': PLAIN_CSV.trim(),
      quotes: PLAIN_CSV.replace(/[^,\n]+/g, '"$&"'),
      spaces: PLAIN_CSV.replaceAll(',', ' , '),
      'blank rows': PLAIN_CSV.replaceAll('\n', '\n,,\n  \n'),
      'an empty last column': PLAIN_CSV.replaceAll('\n', ',\n'),
      'a title': `Turns, 2024\n\n${PLAIN_CSV}`,
      'export details': `Exported,2024-01-31,\nBy,the lab,\n${PLAIN_CSV}`,
      'a separator line': `sep=;\n${semicolons}`,
      'a code fence': `\`\`\`csv\n${PLAIN_CSV}\`\`\`\n`,
      'a commented header': `# ${PLAIN_CSV}`,
      'a row of units': PLAIN_CSV.replace('\n', '\n,s,\n'),
      'a totals row': `${PLAIN_CSV}Total,-1221.75,\n`,
      'UTF-16': Buffer.from(`\ufeff${PLAIN_CSV}`, 'utf16le'),
      'letter case': PLAIN_CSV.replace('start', 'START').replace('3,normal', '3,Normal.'),
    }),
  )('reads a table with %s', (_, text) => {
    expect(parseTurns(text)).toEqual([
      ['a.csv', 'b.csv', 'c.csv'],
      [9.5, -1234.25, 3],
      ['normal', 'sharp', 'normal'],
    ]);
  });

  test('returns the preamble and the units', () => {
    const table = parseTable('%Rate = 250\ntime,speed\ns,km/h\n0,1\n');
    expect([table.preamble, table.units]).toEqual([['%Rate = 250'], ['s', 'km/h']]);
  });

  test('reads space-separated numbers without a header', () => {
    const headerless = parseTable('  1.5  2\n 3 4\n');
    expect([headerless.hasHeader, ...headerless.matrix([0, 1])]).toEqual([false, 1.5, 3, 2, 4]);
  });

  test.each(['total,7,sharp', 'Total,,sharp'])('keeps the last row "%s"', (row) => {
    expect(parseTable(PLAIN_CSV + row).rowCount).toBe(4);
  });

  test('decodes Windows-1252', () => {
    expect(parseTable(Buffer.from('label,x\nÜberholen,1\n', 'latin1')).labels('label')).toEqual([
      'Überholen',
    ]);
  });

  test('returns empty labels with allowMissing', () => {
    expect(parseTable('x,label\n1,\n2,a\n').labels('label', { allowMissing: true })).toEqual(['', 'a']);
  });

  test('finds the header of a table of words', () => {
    expect(parseTable('Subjects\nid,file\ns,a.edf\nv,b.edf').text('id')).toEqual(['s', 'v']);
  });

  test.each([
    ['', /file is empty/],
    [PLAIN_CSV.replace('9.5', 'about 9'), /line 2: "about 9" in column "start" is not a finite number/],
    [PLAIN_CSV.replace('9.5', 'inf'), /line 2.*not a finite number/],
    [PLAIN_CSV.replace(',3,', ',,'), /line 4: column "start" has no value/],
    [PLAIN_CSV.replace(',3,', ',3,5,'), /line 4: expected 3 values, got 4/],
    [PLAIN_CSV.replace(',3,', ',"3,5",'), /line 4.*different decimal separator/],
    [PLAIN_CSV.replace('sharp', '"sharp'), /line 3 has an unclosed quote/],
    [PLAIN_CSV.replace('start', 'begin'), /no column "start"; the columns are "file", "begin"/],
    ['file;start;label\na;1,234;x', /line 2: "1,234".*decimal or a thousands separator/],
  ])('rejects %j', (text, message) => {
    expect(() => parseTurns(text)).toThrow(message);
  });

  test('applies the options decimal and allowMissing', () => {
    const table = parseTable('a;b\n1,234;n/a\n', { decimal: ',' });
    expect([...table.matrix(['a', 'b'], { allowMissing: true })]).toEqual([1.234, Number.NaN]);
  });
});

describe('Table.seconds', () => {
  const parseTimes = (...times) => [...parseTable(`time;x\n${times.join(';1\n')};1`).seconds('time')];

  test.each([
    ['2024-01-31 23:59:59.5', '2024-02-01 00:00:01'],
    ['2024-01-31T23:59:59.5Z', '2024-02-01T01:30:01+01:30'],
    ['1/31/2024 11:59:59.5 PM', '2/1/2024 12:00:01 AM'],
    ['31.01.2024 23:59:59,5', '01.02.2024 00:00:01'],
    ['31 Jan 2024 23:59:59.5', '1 Feb 2024 00:00:01'],
    ['01/02/2024 23:59:59.5', '02/02/2024 00:00:01'],
    ['23:59:59.5', '00:00:01'],
  ])('parses %s', (...times) => expect(parseTimes(...times)).toEqual([86399.5, 86401]));

  test('parses minutes and seconds', () => expect(parseTimes('1:02.5', '61:00')).toEqual([62.5, 3660]));

  test('rejects an ambiguous date only if it affects the result', () => {
    expect(parseTimes('01/02/2024 00:00:01', '01/02/2024 00:00:02')).toEqual([1, 2]);
    expect(() => parseTimes('01/02/2024 00:00:01', '01/03/2024 00:00:02')).toThrow(
      /line 3.*day or the month/,
    );
  });
});

test('Table.numbers equals Number for any number of digits', async () => {
  const formattedNumbers = fc
    .tuple(fc.integer(), fc.integer({ min: 1 }), fc.integer({ min: -12, max: 12 }), fc.nat(20))
    .map(([a, b, power, digits]) => [(a / b) * 10 ** power, digits])
    .chain(([value, digits]) =>
      fc.constantFrom(String(value), value.toExponential(digits), value.toFixed(digits)),
    );
  const texts = await fc.sample(formattedNumbers, { seed: 1, numRuns: 10_000 });
  const values = parseTable(`x,y\n${texts.join(',0\n')},0`).numbers('x');
  expect(texts.filter((text, row) => values[row] !== Number(text))).toEqual([]);
});

test('formatCsv escapes formulas, and parseTable restores them', () => {
  const names = ['=1+1', '-i x', '@a', "'=b", 'a "b", c', '#1', 'two\nlines', '<script>'];
  const csv = formatCsv(
    ['=name', 'value'],
    names.map((name, index) => [name, -index - 0.1]),
  );
  expect(csv).toMatch(/^'=name,value\n'=1\+1,-0.1\n'-i x,-1.1\n/);
  const table = parseTable(csv);
  expect(table.text('=name')).toEqual(names);
  expect(table.line(7)).toBe(10);
});
