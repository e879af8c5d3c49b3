import type { AgentCard, SecurityScheme } from "@a2a-js/sdk"

// Where a member's key goes in a request to its A2A agent.

export interface KeyPlace {
  /** For the humans, when the key is refused. */
  words: string
  put(key: string, headers: Headers, url: URL): void
}

/** The names of headers, cookies and schemes. A card's other words never get into a request or a notice. */
const TOKEN = /^[\w.-]{1,64}$/

const BEARER = authorization("Bearer")

/** A card can't say how to get at itself, so the two usual places are tried. */
export const PLACES_FOR_CARD = [BEARER, header("X-API-Key")]

/** The places that the card offers, as it prefers them. Many cards name none, or a wrong one, and mean a bearer token. */
export function placesIn({ securitySchemes = {}, securityRequirements = [] }: AgentCard): KeyPlace[] {
  const required = securityRequirements.flatMap(({ schemes = {} }) => Object.keys(schemes))
  const offered = [...required, ...Object.keys(securitySchemes)].flatMap(
    (name) => placeFor(securitySchemes[name]) ?? [],
  )
  return [...new Map([...offered, BEARER].map((place) => [place.words.toLowerCase(), place])).values()]
}

function placeFor({ scheme }: SecurityScheme = {}): KeyPlace | null {
  if (scheme?.$case === "oauth2SecurityScheme" || scheme?.$case === "openIdConnectSecurityScheme") return BEARER
  if (scheme?.$case === "httpAuthSecurityScheme")
    return TOKEN.test(scheme.value.scheme) ? authorization(scheme.value.scheme) : null
  if (scheme?.$case !== "apiKeySecurityScheme" || !TOKEN.test(scheme.value.name)) return null
  const { location, name } = scheme.value
  if (location === "query")
    return { words: `in the query as ${name}`, put: (key, _, url) => url.searchParams.set(name, key) }
  if (location === "cookie")
    return { words: `in the cookie ${name}`, put: (key, headers) => headers.set("cookie", `${name}=${key}`) }
  return header(name)
}

function header(name: string): KeyPlace {
  return { words: `in the header ${name}`, put: (key, headers) => headers.set(name, key) }
}

/** A key for Basic is written as user:password, or is encoded already. */
function authorization(written: string): KeyPlace {
  const scheme = written.replace(/^./, (first) => first.toUpperCase())
  const encode = (key: string) =>
    /^basic$/i.test(scheme) && key.includes(":") ? Buffer.from(key).toString("base64") : key
  return {
    words: `as a ${scheme} token`,
    put: (key, headers) => headers.set("authorization", `${scheme} ${encode(key)}`),
  }
}
