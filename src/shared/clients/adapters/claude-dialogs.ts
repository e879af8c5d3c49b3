import { isDeepStrictEqual } from "node:util"
import type { Environment, HookInput } from "../adapter.js"
import type { DialogAdapter } from "../dialog-adapter.js"
import { dig, numberOf, textOf } from "../loose-json.js"
import { lastInTranscript } from "../transcript.js"
import { formatStandardDecision, questionRequest, standardPermissionRequest } from "./common/dialog-requests.js"

/** `readStatus` reads the file in which Claude Code keeps what a window is doing. */
export function claudeDialogs(readStatus: (env: Environment) => unknown): DialogAdapter {
  return {
    requestIn: (input) =>
      input.tool_name === "AskUserQuestion"
        ? questionRequest(dig(input, "tool_input", "questions"), "multiSelect")
        : standardPermissionRequest(input),

    // The tools that exist to ask the user take an approval only along with their input.
    formatAnswer({ tool_name: tool, tool_input: args }, answer) {
      if (answer.decision !== "answer")
        return formatStandardDecision(answer, tool === "ExitPlanMode" ? args : undefined)
      const textAt = (index: number) => dig([dig(args, "questions")].flat()[index], "question")
      const answers = Object.fromEntries(answer.answers.map((chosen, index) => [textAt(index), chosen.join(", ")]))
      return formatStandardDecision(answer, { ...(args as object), answers })
    },

    // Claude Code ends the hook when its dialog is refused in the window, but not when it is approved there.
    watch(input, env) {
      const startedAt = performance.timeOrigin
      let wasShown = false
      return () => {
        const file = readStatus(env)
        const status = dig(file, "status")
        if (hasResult(input, startedAt)) return "closed"
        wasShown ||= status === "waiting"
        if (status === "waiting") return "shown"
        // The dialog of a subagent in the background opens only when the hooks have ended.
        if (input.agent_id !== undefined) return "hidden"
        return status && (wasShown || numberOf(dig(file, "statusUpdatedAt")) > startedAt) ? "closed" : "shown"
      }
    },
    whyOnlyInWindow: "A subagent in the background can be answered here only in a tmux pane that nobody is looking at.",
  }
}

/**
 * The status doesn't show that one dialog has given way to the next, but the transcript does once the call has ended.
 * The hook is not told the call's id, and an earlier call may have had the same input.
 */
function hasResult(
  { transcript_path: main, agent_id: agent, tool_name, tool_input }: HookInput,
  since: number,
): boolean {
  const path = textOf(agent) ? textOf(main)?.replace(/\.jsonl$/, `/subagents/agent-${agent}.jsonl`) : main
  const blocksOf = (line: unknown) => [dig(line, "message", "content")].flat()
  const isTheCall = (block: unknown) =>
    dig(block, "name") === tool_name && isDeepStrictEqual(dig(block, "input"), tool_input)
  const id = lastInTranscript(path, '"tool_use"', (line) => textOf(dig(blocksOf(line).findLast(isTheCall), "id")))
  const isItsResult = (line: unknown) => blocksOf(line).some((block) => dig(block, "tool_use_id") === id)
  const endedAt = id && lastInTranscript(path, id, (line) => (isItsResult(line) ? dig(line, "timestamp") : undefined))
  return Date.parse(String(endedAt)) > since
}
