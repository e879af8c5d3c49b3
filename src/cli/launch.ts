import { runBundle } from "../core/run-bundle.js"

// The `earshot` executable. It runs main.ts or, for a hook, the smaller hook-main.ts.

/** The commands whose compiled code is worth caching. */
const FREQUENT = ["send", "reply", "ask", "inbox", "read", "wait", "status", "task"]

const [, , command = "status", ...rest] = process.argv
const isHook = command === "hook" && !rest.includes("--help") && !rest.includes("-h")
const saveCache = runBundle(
  isHook ? "hook.cjs" : "command.cjs",
  isHook || FREQUENT.includes(command) ? command : undefined,
)
process.once("exit", (status) => status === 0 && saveCache())
