import { joinSession } from "@github/copilot-sdk/extension"
import { hookRunner } from "./common/plugin-hook.js"

// Copilot CLI runs this in a process of its own for the conversation on screen, and ends it when another is shown.

const session = await joinSession({})
const stopped = new AbortController()
// A listener that was left behind would take the next wake.
process.on("exit", () => stopped.abort())
process.on("SIGTERM", () => process.exit())

async function wake({ pointer }) {
  // With this source, Copilot CLI doesn't take it for its user's words, and doesn't show it.
  await session.send({ prompt: pointer, source: "system" })
  await session.log("earshot: you have mail.")
}

void hookRunner(process.cwd(), { COPILOT_PROJECT_DIR: process.cwd() }).listen(wake, stopped.signal)
