import { joinSession } from "@github/copilot-sdk/extension"
import { hookRunner } from "./common/plugin-hook.js"

// Copilot CLI runs this in a process of its own for the conversation on screen, and ends it when another is shown.
// It wakes the agent, and with `dialogs: remote` it passes on a human's answer to a question.

const session = await joinSession({})
const hook = hookRunner(process.cwd(), { COPILOT_PROJECT_DIR: process.cwd() })
/** By a question's id: ends the hook that waits for a human's answer to it. */
const holds = new Map()

// A hook that was left behind would take the next wake.
const stopped = new AbortController()
process.on("exit", () => stopped.abort())
process.on("SIGTERM", () => process.exit())

async function wake({ pointer }) {
  // With this source, Copilot CLI doesn't take it for its user's words, and doesn't show it.
  await session.send({ prompt: pointer, source: "system" })
  await session.log("earshot: you have mail.")
}

async function holdQuestion(form) {
  const { requestId } = form
  const closed = new AbortController()
  holds.set(requestId, closed)
  const signal = AbortSignal.any([closed.signal, stopped.signal])
  const { result } = await hook.run({ event: "dialog", form }, signal, ["--hold"])
  holds.delete(requestId)
  if (result) await session.rpc.ui.handlePendingElicitation({ requestId, result })
}

// Whatever fails here, the question is still open in the window.
session.on("elicitation.requested", ({ data }) => void holdQuestion(data).catch(() => {}))
session.on("elicitation.completed", ({ data }) => holds.get(data.requestId)?.abort())
session.on("session.idle", () => {
  for (const closed of holds.values()) closed.abort()
})
void hook.listen(wake, stopped.signal)
