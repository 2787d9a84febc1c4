// Talking to the server. The token stays in this tab, and the keys of claims in this page.

const LEASE_SECONDS = 10;

export const keys = new Map();

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function useToken(token) {
  sessionStorage.setItem("token", token.trim().replace(/[^!-~]/g, "?"));
}

export async function ask(path, { body, key, keepalive } = {}) {
  const secret = key ?? sessionStorage.getItem("token");
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: secret ? { Authorization: `Bearer ${secret}` } : {},
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
    keepalive,
  });
  if (response.ok) return response;
  const fault = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(response.status, fault.error);
}

export async function json(path, options) {
  return (await ask(path, options)).json();
}

export async function command(id, name, body = {}) {
  if (keys.has(id)) await ask(`api/agents/${id}/${name}?wait=false`, { body, key: keys.get(id) });
}

export async function take(id) {
  keys.set(id, (await json(`api/agents/${id}/claim`, { body: { seconds: LEASE_SECONDS } })).key);
}

export async function release(id) {
  const key = keys.get(id);
  keys.delete(id);
  await ask(`api/agents/${id}/release`, { body: {}, key, keepalive: true });
}
