import type { Script } from "../../test/clients/harness/model/script.js"
import { colleague } from "./colleague.js"

export function reviewer(): Script {
  return colleague(function* ({ text }) {
    const id = text.match(/^A review of t\d+, task (t\d+) is yours/)?.[1]
    if (!id) return
    yield { mcp: "task", args: { action: "claim", id } }
    yield { mcp: "task", args: { action: "done", id, text: "It is right.", verdict: "approved" } }
  })
}
