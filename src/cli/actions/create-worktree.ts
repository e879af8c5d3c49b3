import { setTimeout as delay } from "node:timers/promises"
import type { Caller } from "../../contract/operations.js"
import { describeCreated } from "../../contract/wording/worktree.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { oneLine, printable, quoted } from "../../core/text.js"
import { textFrom } from "../helpers/input-file.js"
import type { Invocation } from "../helpers/invocation.js"
import { progress } from "../helpers/progress.js"
import { terminalWidth } from "../helpers/terminal.js"

export type CreateOptions = { prompt?: string; file?: string; timeout?: number }

export async function createWorktree(cli: Invocation, name: string, args: string[], options: CreateOptions) {
  // Otherwise a prompt that has lost its quotes would go to the client, word by word.
  if (args.length > 0 && process.argv.at(-args.length - 1) !== "--") {
    const hint = "Put -- before the client's arguments, and quotes around a prompt."
    throw new EarshotError("usage", `${quoted(args[0] ?? "")} is one argument too many.`, hint)
  }
  const { prompt, file, timeout, ...others } = options
  const input = { ...others, name, args, prompt: await textFrom(prompt, file), wait: timeout }
  const caller = await cli.withLocalContext()
  const over = new AbortController()
  const showing = showProgress(caller, name, over.signal)
  const made = await caller.call("createWorktree", input).finally(() => {
    over.abort()
    return showing
  })
  await cli.show(made, (worktree) => printable(describeCreated(worktree).join("\n")))
}

async function showProgress(caller: Caller, name: string, signal: AbortSignal): Promise<void> {
  const line = progress()
  while (await delay(SECOND / 2, true, { signal }).catch(() => false)) {
    // The worktree is not known before its set-up has begun, or after that has failed.
    const found = await caller.call("worktree", { name }, { signal }).catch(() => null)
    if (found?.setup) line.show(() => oneLine(`${name}: ${found.setup}`, terminalWidth() - 1))
  }
  line.end()
}
