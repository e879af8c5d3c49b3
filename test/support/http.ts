import { onTestFinished } from "vitest"
import { MEMBERS, newRepository } from "./cli.js"

export function httpClient(url: string, token?: string) {
  const authorization = token ? { authorization: `Bearer ${token}` } : {}
  const request = async (method: string, path: string, body?: unknown, headers = {}) => {
    const response = await fetch(url + path, {
      method,
      headers: { ...authorization, "content-type": "application/json", ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    })
    return { status: response.status, headers: response.headers, body: await response.json() }
  }
  return {
    token,
    request,
    get: (path: string) => request("GET", path),
    post: (path: string, body?: unknown) => request("POST", path, body),
    /** Resolves once the stream of server-sent events is open. */
    async events(headers = {}) {
      const hangUp = new AbortController()
      onTestFinished(() => hangUp.abort())
      const response = await fetch(`${url}/v1/events`, {
        headers: { ...authorization, ...headers },
        signal: hangUp.signal,
      })
      return followStream(response)
    },
  }
}

/** A hub, and a client with a token for each of its members. */
export async function httpTeam(settings = MEMBERS) {
  const repo = newRepository(settings)
  const { url, token } = await repo.json("token", "create", "human")
  const human = httpClient(url, token)
  const clientOf = async (name) => httpClient(url, (await human.post("/v1/tokens", { name })).body.token)
  const [ralph, tess, ira] = await Promise.all(["ralph", "tess", "ira"].map(clientOf))
  return { repo, url, human, ralph, tess, ira }
}

function followStream(response: Response) {
  let text = ""
  const read = async () => {
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) text += chunk
  }
  const blocks = () =>
    text
      .split("\n\n")
      .slice(0, -1)
      .map((block) =>
        Object.fromEntries([...block.matchAll(/^(\w+): ?(.*)$/gm)].map(([, name, value]) => [name, value])),
      )
  return {
    response,
    ended: read().then(
      () => "closed",
      () => "cut off",
    ),
    /** What a browser would send as Last-Event-ID. */
    lastId: () => blocks().findLast(({ id }) => id)?.id,
    received: () =>
      blocks()
        .filter(({ data, event }) => data && !event)
        .map(({ data }) => JSON.parse(data)),
  }
}
