import { appendFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { temporaryFolder } from "./temporary-folder.js"

/** A transcript in Codex's format, which the test writes as Codex would. */
export function newCodexTranscript(conversation: string) {
  const path = join(temporaryFolder(), `rollout-${conversation}.jsonl`)
  writeFileSync(path, "")
  const add = (type: string, rest = {}) => appendFileSync(path, `${JSON.stringify({ payload: { type, ...rest } })}\n`)
  return {
    path,
    add,
    start: () => add("task_started"),
    call: (name: string, args: object, id = name) =>
      add("function_call", { name, arguments: JSON.stringify(args), call_id: id }),
    output: (id: string, output = "") => add("function_call_output", { call_id: id, output }),
    fail: (info: unknown, message = "It went wrong.") =>
      add("task_complete", { error: { message, codex_error_info: info } }),
  }
}
