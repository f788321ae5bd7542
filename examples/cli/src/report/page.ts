import { Html, html } from './html';

export interface Section {
  title: string;
  blocks: Html[];
}

export interface Report {
  title: string;
  /** One sentence that names the command and its input. */
  summary: string;
  /** Marks the whole page as a result on simulated data. */
  simulated?: boolean;
  sections: Section[];
}

const STYLE = new Html(`
body { margin: 0; background: #f4f5f7; color: #1b2430; font: 15px/1.55 system-ui, sans-serif; }
main { max-width: 968px; margin: 0 auto; padding: 32px 12px 64px; }
h1 { margin: 0; font-size: 28px; line-height: 1.2; }
h2 { margin: 0 0 12px; font-size: 19px; }
h1, h2, p, td, figcaption { overflow-wrap: break-word; }
p { max-width: 80ch; }
nav { display: flex; flex-wrap: wrap; gap: 2px 18px; font-size: 14px; }
a { color: #2455c3; }
section { margin-top: 20px; padding: 20px 23px; border: 1px solid #dfe3e9; border-radius: 10px; background: white; }
.simulated { padding: 8px 14px; border-left: 4px solid #d99100; background: #fff3d6; max-width: none; }
.headlines { display: flex; flex-wrap: wrap; gap: 12px; margin: 16px 0; }
.headlines div { flex: 1 1 150px; padding: 10px 14px; border-radius: 8px; background: #f0f3f9; }
.headlines dt { color: #556070; font-size: 13px; }
.headlines dd { margin: 0; font-size: 22px; font-weight: 600; }
figure { margin: 18px 0; }
figure figure { margin: 0; }
figcaption { margin-top: 6px; color: #556070; font-size: 13px; }
.content { overflow-x: auto; }
.gallery { display: grid; gap: 0 20px; grid-template-columns: repeat(auto-fill, minmax(min(var(--min-width), 100%), 1fr)); }
img { display: block; max-width: 100%; }
img.wide { width: 100%; border-radius: 4px; }
svg.plot { font-size: 12px; }
div.plot-swatches { font-size: 12px; min-height: 0; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 22px 5px 0; border-bottom: 1px solid #e6e9ee; text-align: left; }
th { border-color: #9aa3b0; vertical-align: bottom; }
`);

/** Renders a self-contained HTML page, without scripts or external resources. */
export function renderReport({ title, summary, simulated, sections }: Report): string {
  const links = sections.map((section, index) => html`<a href="#section-${index}">${section.title}</a>`);
  const body = sections.map(
    (section, index) =>
      html`<section id="section-${index}"><h2>${section.title}</h2>${section.blocks}</section>\n`,
  );
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${title}</title>
<style>${STYLE}</style>
<main>
<h1>${title}</h1>
<p>${summary}</p>
${simulated && html`<p class="simulated">Every result on this page comes from <strong>simulated</strong> data.</p>`}
${sections.length > 2 && html`<nav>${links}</nav>`}
${body}
</main>
</html>
`.markup;
}
