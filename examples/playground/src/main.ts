import { getElement } from './page/elements';
import { Panel } from './page/panel';

// A panel's code, and its worker, load when it is first shown.
const loaders = new Map<string, () => Promise<{ startPanel(panel: Panel): void }>>([
  ['turning', () => import('./turning/panel')],
  ['eeg', () => import('./eeg/panel')],
  ['video', () => import('./video/panel')],
]);
const startedPanels = new Set<string>();

function showPanel(): void {
  const selectedName = loaders.has(location.hash.slice(1)) ? location.hash.slice(1) : 'turning';
  for (const [name, load] of loaders) {
    const section = getElement(`[data-panel="${name}"]`);
    section.hidden = name !== selectedName;
    getElement(`nav a[href="#${name}"]`).ariaCurrent = String(name === selectedName);
    if (name !== selectedName || startedPanels.has(name)) continue;
    startedPanels.add(name);
    const panel = new Panel(section);
    load().then(
      ({ startPanel }) => startPanel(panel),
      (error) => panel.showError(error),
    );
  }
}

addEventListener('hashchange', showPanel);
showPanel();
