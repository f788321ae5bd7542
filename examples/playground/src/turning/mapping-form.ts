import type { SignalName } from '@mi/core';
import { createElement, getElement } from '../page/elements';
import type { LogDescription, LogMapping } from './log-mapping';
import { SIGNAL_LABELS } from './signal-labels';

type Choice = [value: string, text: string];

const SIGN_CHOICES: Choice[] = [
  ['1', 'left is +'],
  ['-1', 'right is +'],
];

function createSelect(name: string, choices: Choice[], selectedValue = ''): HTMLSelectElement {
  const select = createElement(
    'select',
    { name, 'aria-label': name },
    ...choices.map(([value, text]) => createElement('option', { value }, text)),
  );
  select.value = selectedValue;
  return select;
}

const toChoices = (emptyText: string, values: string[]): Choice[] => [
  ['', emptyText],
  ...values.map((value): Choice => [value, value]),
];

/** The form that shows a log's columns, and the column, unit and sign of each signal. */
export class MappingForm {
  readonly #form = getElement<HTMLFormElement>('#mapping form');

  constructor(onChange: () => void) {
    this.#form.addEventListener('change', onChange);
    this.#form.addEventListener('submit', (event) => event.preventDefault());
    getElement('#swap-sides').addEventListener('click', () => {
      for (const select of this.#form.querySelectorAll<HTMLSelectElement>('[name$=" sign"]'))
        select.value = String(-select.value);
      onChange();
    });
  }

  /** Replaces every field, so that nothing carries over from the previous log. */
  show({ format, columns, mapping, unitNames }: LogDescription): void {
    const columnNames = columns.map(({ name }) => name);
    const numericNames = columns.filter(({ isNumeric }) => isNumeric).map(({ name }) => name);
    const signalRows = (Object.entries(SIGNAL_LABELS) as [SignalName, string][]).flatMap(
      ([signal, label]) => {
        const { column, unit, sign = 1 } = mapping.signals[signal] ?? {};
        return [
          createElement('span', {}, label),
          createSelect(`${label} column`, toChoices('not used', numericNames), column),
          createSelect(`${label} unit`, toChoices('unit?', unitNames[signal]), unit),
          signal === 'speed'
            ? createElement('span')
            : createSelect(`${label} sign`, SIGN_CHOICES, String(sign)),
        ];
      },
    );
    getElement('.fields', this.#form).replaceChildren(
      ...signalRows,
      createElement('span', {}, 'time'),
      createSelect('time column', toChoices('none', columnNames), mapping.time?.column),
      createSelect('time unit', toChoices('automatic', unitNames.time), mapping.time?.unit),
      createElement('input', {
        type: 'number',
        name: 'sample rate',
        'aria-label': 'sample rate in Hz',
        placeholder: 'or Hz',
        min: '0',
        step: 'any',
      }),
    );
    getElement('#log-columns').textContent = `${format}, with the columns ${columnNames.join(', ')}.`;
  }

  getMapping(): LogMapping {
    const data = new FormData(this.#form);
    const getValue = (name: string) => (data.get(name) as string | null) || undefined;
    const signals = Object.entries(SIGNAL_LABELS)
      .filter(([, label]) => getValue(`${label} column`))
      .map(([signal, label]) => [
        signal,
        {
          column: getValue(`${label} column`),
          unit: getValue(`${label} unit`),
          sign: Number(getValue(`${label} sign`) ?? 1),
        },
      ]);
    const timeColumn = getValue('time column');
    return {
      time: timeColumn === undefined ? undefined : { column: timeColumn, unit: getValue('time unit') },
      sampleRate: Number(getValue('sample rate')) || undefined,
      signals: Object.fromEntries(signals),
    };
  }
}
