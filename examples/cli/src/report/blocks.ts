import type { Clip } from '@mi/core';
import { encode } from 'fast-png';
import type { Table } from '../shell/text';
import { type Html, html } from './html';

/** Renders `text`, escaped, as a paragraph. */
export function renderParagraph(text: string): Html {
  return html`<p>${text}</p>`;
}

/** Renders one card per entry of `figures`, which maps a label to its value. */
export function renderHeadlines(figures: Record<string, string | number>): Html {
  const cards = Object.entries(figures).map(
    ([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`,
  );
  return html`<dl class="headlines">${cards}</dl>`;
}

/** Renders a table with escaped cells. */
export function renderTable({ header, rows }: Table, caption?: string): Html {
  const head = header.map((name) => html`<th scope="col">${name}</th>`);
  const body = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return renderFigure(html`<table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`, caption);
}

/** Wraps `content` in a figure with an optional caption. */
export function renderFigure(content: Html, caption?: string): Html {
  return html`<figure><div class="content">${content}</div>${caption && html`<figcaption>${caption}</figcaption>`}</figure>`;
}

/** Renders figures side by side, wrapping so that each is at least `minWidth` pixels wide. */
export function renderGallery(figures: Html[], minWidth = 380): Html {
  return html`<div class="gallery" style="--min-width:${minWidth}px">${figures}</div>`;
}

function renderImage(type: string, bytes: Uint8Array | string, description: string, className = ''): Html {
  const source = `data:${type};base64,${Buffer.from(bytes).toString('base64')}`;
  return html`<img class="${className}" alt="${description}" src="${source}">`;
}

/** Renders an SVG document, such as a scalp map, in an `<img>` element, where scripts cannot run. */
export function renderSvgFigure(svg: string, caption: string): Html {
  return renderFigure(renderImage('image/svg+xml', svg, caption), caption);
}

/** Renders a clip's frames side by side as one PNG. */
export function renderFilmstrip({ data, shape: [frameCount, height, width] }: Clip, caption: string): Html {
  const rowBytes = 3 * width;
  const strip = new Uint8Array(data.length);
  for (let frame = 0; frame < frameCount; frame++) {
    for (let row = 0; row < height; row++) {
      const start = (frame * height + row) * rowBytes;
      strip.set(data.subarray(start, start + rowBytes), (row * frameCount + frame) * rowBytes);
    }
  }
  const png = encode({ data: strip, width: frameCount * width, height, channels: 3 });
  return renderFigure(renderImage('image/png', png, caption, 'wide'), caption);
}
