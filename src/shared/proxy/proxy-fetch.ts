import { hasProxy } from "./proxy-variables.js"

/** A `fetch` that obeys `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, which Node's own ignores. It takes no `Request`. */
export const proxyFetch: typeof fetch = async (input, init) => {
  if (!hasProxy(process.env)) return fetch(input, init)
  const { fetchBehindProxy } = await import("./proxy-client.js")
  return fetchBehindProxy(new URL(String(input)), init)
}
