import type { Input } from "../../contract/operations.js"
import { described, type Tool } from "./tool.js"

export const sayTool: Tool<keyof Input<"say">> = {
  name: "say",
  description: "Tell the human, who may be away.",
  properties: { text: described("A sentence, spoken"), display: described("Markdown, shown") },
  async run(args, caller) {
    const { id, notes } = await caller.call("say", args as Input<"say">)
    return { text: [`${id} is stored.`, ...notes].join(" ") }
  },
}
