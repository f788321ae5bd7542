import { runSmokeTest } from './smoke';

const results = await runSmokeTest().catch((error) => ({ error: `${error}\n${error.stack}` }));
await fetch('results', { method: 'POST', body: JSON.stringify({ crossOriginIsolated, results }) });
