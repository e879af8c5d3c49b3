import { CLIENT_NAMES } from "../../contract/client-names.js"
import { EarshotError } from "../../core/errors.js"
import { didYouMean } from "../../core/suggest.js"
import { listed, quoted } from "../../core/text.js"
import { claude } from "./adapters/claude.js"
import { codex } from "./adapters/codex.js"
import { copilot } from "./adapters/copilot.js"
import { gemini } from "./adapters/gemini.js"
import { kilo } from "./adapters/kilo.js"
import { opencode } from "./adapters/opencode.js"
import { pi } from "./adapters/pi.js"
import { qwen } from "./adapters/qwen.js"
import { type ResolvedAdapter, withDefaults } from "./defaults.js"

// The annotation lets a bundle that never uses an adapter leave them all out.
export const ADAPTERS = /* @__PURE__ */ withDefaults({ claude, codex, gemini, opencode, copilot, pi, qwen, kilo })

/** Finds an adapter by its name or title, as a person typed it. */
export function getAdapter(written: string, code: "usage" | "invalid_input" = "usage"): ResolvedAdapter {
  const fold = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "")
  const adapter = Object.values(ADAPTERS).find(({ name, title }) => [name, title].map(fold).includes(fold(written)))
  if (adapter) return adapter
  throw new EarshotError(
    code,
    `earshot has no adapter for ${quoted(written)}.${didYouMean(written, CLIENT_NAMES)}`,
    `There are ${listed(CLIENT_NAMES)}. Any other MCP client can run earshot mcp.`,
  )
}
