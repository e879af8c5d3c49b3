import type { Input } from "../../contract/operations.js"
import { describeChanges, describeCreated, describeRemoved, describeWorktree } from "../../contract/wording/worktree.js"
import { EarshotError } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { counted, printable } from "../../core/text.js"
import { paginate } from "./paging.js"
import { described, INTEGER, STRING, type Tool } from "./tool.js"

function hasWorktreeTools(role: string | null): boolean {
  return ["lead", "anchor"].includes(nameKey(role ?? ""))
}

const inLines = (lines: string[]) => ({ text: printable(lines.join("\n")) })

const create: Tool<keyof Input<"createWorktree">> = {
  name: "worktree_create",
  description: "Start an agent in a new worktree. A lead's is a worker.",
  properties: {
    name: STRING,
    prompt: described("All it needs to know"),
    branch: described("New or existing. Default: new"),
    agent: described("A coding client, or none. Default: yours"),
    command: described("A trusted command, instead"),
    role: STRING,
  },
  // `env` is dropped: it is not a model's to choose, since PATH decides what a client's name starts.
  async run({ env, wait, client, agent = client, ...options }, caller, signal) {
    const chosen = agent ?? (options.command === undefined ? (await caller.call("me", {})).client : null)
    const input = { ...options, agent: /^none$/i.test(String(chosen)) ? null : chosen } as Input<"createWorktree">
    return inLines(describeCreated(await caller.call("createWorktree", input, { signal })))
  },
}

const status: Tool = {
  name: "worktree_status",
  description: "One in detail.",
  properties: { name: STRING },
  isReadOnly: true,
  run: async (args, caller) => inLines(describeWorktree(await caller.call("worktree", args as Input<"worktree">))),
}

const list: Tool = {
  name: "worktree_list",
  description: "All worktrees.",
  properties: { offset: INTEGER },
  isReadOnly: true,
  async run({ offset }, caller) {
    const lines = (await caller.call("worktrees", {})).worktrees.map((one) => {
      const waiting = one.prompt?.delivered === false ? ", prompt not delivered" : ""
      return `${one.name}: ${one.state}, ${counted(one.reports, "report")}, ${describeChanges(one)}${waiting}`
    })
    const text = printable(lines.join("\n")) || "No worktrees."
    return { text: await paginate({ text, tool: "worktree_list", args: {} }, caller, offset) }
  },
}

const remove: Tool = {
  name: "worktree_remove",
  description: "Stop its agent and remove it. Reports and unmerged commits stay.",
  properties: { name: STRING, force: described("Destroy unsaved work", { type: "boolean" }) },
  run: async (args, caller) =>
    inLines(describeRemoved(await caller.call("removeWorktree", args as Input<"removeWorktree">))),
}

/** Checks the role at each call, since a client keeps its list of tools after its member's role has changed. */
function forLeadsAndAnchors(tool: Tool): Tool {
  return {
    ...tool,
    async run(args, caller, signal) {
      if (hasWorktreeTools((await caller.call("me", {})).role)) return tool.run(args, caller, signal)
      const message = `${tool.name} is only for a member whose role is lead or anchor.`
      throw new EarshotError("forbidden", message, "Ask one of them.")
    },
  }
}

export const worktreeTools: Tool[] = [create, status, list, remove].map(forLeadsAndAnchors)
