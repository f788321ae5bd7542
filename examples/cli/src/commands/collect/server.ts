import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { getErrorMessage, MiError } from '@mi/core';

/** A file to send with a content type, or a value to send as JSON. */
export type Reply = { path: string; contentType: string } | { json: unknown };

/** Handlers by method and path, such as `'GET /clock'`. */
export type Routes = Record<
  string,
  (request: { query: URLSearchParams; body: unknown }) => Reply | Promise<Reply>
>;

const HOST = '127.0.0.1';
const MAX_BODY_BYTES = 4096;

const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'self'; style-src 'unsafe-inline'; media-src blob:; img-src data:; frame-ancestors 'none'",
  // Cross-origin isolation gives the page timers of microsecond resolution.
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** Rejects other sites that are open in the same browser, including through DNS rebinding. */
function isFromOwnPage({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const isOwnHost = [HOST, 'localhost'].some((name) => host === `${name}:${socket.localPort}`);
  return isOwnHost && (origin === undefined || origin === `http://${host}`);
}

async function handleRequest(
  routes: Routes,
  request: IncomingMessage,
): Promise<[status: number, contentType: string, body: string | Buffer]> {
  if (!isFromOwnPage(request)) return [403, 'text/plain', 'only the page of mi collect may use this server'];
  const { pathname, searchParams } = new URL(request.url ?? '/', `http://${HOST}`);
  const handler = routes[`${request.method} ${pathname}`];
  if (handler === undefined) return [404, 'text/plain', 'not found'];
  const hasBody = request.method === 'POST';
  if (hasBody && !(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
    return [413, 'text/plain', `content-length must be at most ${MAX_BODY_BYTES}`];
  }
  const reply = await handler({ query: searchParams, body: hasBody ? await json(request) : undefined });
  return 'json' in reply
    ? [200, 'application/json', JSON.stringify(reply.json)]
    : [200, reply.contentType, await readFile(reply.path)];
}

/**
 * Serves `routes` on loopback. The caller may add routes later.
 *
 * @throws `UNAVAILABLE` if the port is in use.
 */
export async function startServer(port: number, routes: Routes): Promise<{ url: string } & Disposable> {
  const server = createServer(async (request, response) => {
    const [status, contentType, body] = await handleRequest(routes, request).catch(
      (error) => [400, 'text/plain', getErrorMessage(error)] as const,
    );
    response.writeHead(status, { ...SECURITY_HEADERS, 'content-type': contentType }).end(body);
  });
  try {
    await once(server.listen(port, HOST), 'listening');
  } catch (cause) {
    const message = `cannot listen on port ${port} (${getErrorMessage(cause)}); stop the other session, or choose another port`;
    throw new MiError('UNAVAILABLE', '--port', message, { cause });
  }
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
