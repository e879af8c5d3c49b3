import { expect, test } from "vitest"
import { toRemoteSignal } from "../hooks/remote-signal.js"
import { toRemotePoll } from "./remote-poll.js"

test("a remote hub is told kinds and times, and no word of the agent's or its client's", () => {
  const failure = { error: "HTTP 429", errorKind: "rate_limit", resetsAt: 5 }
  const words = { errorText: "secret", lastText: "secret" }
  const dialog = { kind: "permission", tool: "Bash" }
  const asked = { ...dialog, text: "secret" }

  const ending = { outcome: "failed", ...failure }
  const poll = { ending: { ...ending, ...words }, retrying: { ...failure, ...words }, dialog: asked }
  expect(toRemotePoll({ ...poll, runningTool: { name: "Bash", text: "secret" } })).toEqual({
    ending,
    retrying: failure,
    dialog,
    runningTool: { name: "Bash" },
  })

  const signal = { event: "halt", client: "claude", windows: [], ...failure, wasQuit: false }
  const local = { ...signal, ...words, dialog: asked, cwd: "/secret", transcript: "/secret" }
  expect(toRemoteSignal(local, "/secret")).toEqual({ ...signal, dialog })
})
