const CLOCK_PROBE_COUNT = 8;

/** Sends a GET request or, with a `body`, a POST request, and throws the server's message for an error status. */
export async function sendRequest(path: string, body?: object): Promise<Response> {
  const response = await fetch(path, body && { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * Estimates the clock offset from the request with the shortest round trip, as NTP does.
 *
 * @returns A function that converts a `performance.now()` time to seconds on the server's clock.
 */
export async function synchronizeClock(): Promise<(pageTimeMs: number) => number> {
  let minRoundTripMs = Infinity;
  let offsetSeconds = 0;
  for (let probe = 0; probe < CLOCK_PROBE_COUNT; probe++) {
    const sendTimeMs = performance.now();
    const response = await sendRequest('clock');
    const roundTripMs = performance.now() - sendTimeMs;
    const serverTime: number = await response.json();
    if (roundTripMs >= minRoundTripMs) continue;
    minRoundTripMs = roundTripMs;
    offsetSeconds = serverTime - (sendTimeMs + roundTripMs / 2) / 1000;
  }
  return (pageTimeMs) => pageTimeMs / 1000 + offsetSeconds;
}
