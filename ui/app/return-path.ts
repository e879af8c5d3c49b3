import { MINUTE } from "../../src/core/duration.js"
import { navigate } from "../lib/router.js"
import { readStorage, writeStorage } from "../lib/storage.js"

// Signing in takes another link, which often opens in another tab and always leads to `/`. So a browser that was signed
// out remembers where it wanted to go.

const KEY = "return path"
const KEEP_FOR = 30 * MINUTE

export function rememberPath(): void {
  const path = location.pathname + location.search
  if (location.pathname !== "/") writeStorage("localStorage", KEY, { path, until: Date.now() + KEEP_FOR })
}

export function returnToPath(): void {
  const { path, until } = readStorage("localStorage", KEY, { path: "/", until: 0 })
  writeStorage("localStorage", KEY, "")
  if (until > Date.now() && location.pathname === "/") navigate(path, { replace: true })
}
