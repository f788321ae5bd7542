/** Returns an element that the page is known to contain. */
export function getElement<ElementType extends HTMLElement = HTMLElement>(
  selector: string,
  root: ParentNode = document,
): ElementType {
  return root.querySelector(selector) as ElementType;
}

/** Creates an element. Strings in `children` become text nodes and are not parsed as HTML. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** A range input, with its formatted value beside it. */
export class Slider {
  readonly input: HTMLInputElement;
  readonly #formatValue: (value: number) => string;

  constructor(selector: string, formatValue: (value: number) => string) {
    this.input = getElement(selector);
    this.#formatValue = formatValue;
    this.input.addEventListener('input', () => this.#showValue());
    this.#showValue();
  }

  get value(): number {
    return this.input.valueAsNumber;
  }

  set value(value: number) {
    this.input.valueAsNumber = value;
    this.#showValue();
  }

  set hidden(hidden: boolean) {
    (this.input.parentElement as HTMLElement).hidden = hidden;
  }

  #showValue(): void {
    this.input.ariaValueText = this.#formatValue(this.value);
    (this.input.nextElementSibling as HTMLElement).textContent = this.input.ariaValueText;
  }
}
