import { CLIENT_NAMES, type ClientName } from "../../contract/client-names.js"
import { EarshotError } from "../../core/errors.js"
import { didYouMean } from "../../core/suggest.js"
import { listed, quoted } from "../../core/text.js"
import type { Adapter } from "./adapter.js"
import { claude } from "./adapters/claude.js"
import { codex } from "./adapters/codex.js"
import { gemini } from "./adapters/gemini.js"
import { opencode } from "./adapters/opencode.js"

export const ADAPTERS: Record<ClientName, Adapter> = { claude, codex, gemini, opencode }

/** Also by its full title, as in `claude-code`. */
export function getAdapter(written: string): Adapter {
  const plain = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "")
  const adapter = Object.values(ADAPTERS).find(({ name, title }) => [name, plain(title)].includes(plain(written)))
  if (adapter) return adapter
  throw new EarshotError(
    "usage",
    `earshot has no adapter for ${quoted(written)}.${didYouMean(written, CLIENT_NAMES)}`,
    `There are ${listed(CLIENT_NAMES)}. Any other MCP client can run earshot mcp.`,
  )
}
