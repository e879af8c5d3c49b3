import { spawn } from "node:child_process"
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { MINUTE } from "../../core/duration.js"
import { withoutSessionVariables } from "../../shared/clients/environment.js"
import { exitStatusOf } from "../../shared/clients/foreground.js"
import type { LaunchSpec } from "../../shared/clients/launch-spec.js"
import { TOOLS_PENDING } from "../../shared/clients/tools-pending.js"

// The script that tmux runs in a new worktree. The program and its variables come in a file, since tmux limits a
// command's length and shows it to anyone. The hub writes the file last, so no program runs if creation is rolled back.

const [path = ""] = process.argv.slice(2)
const { TERM, TERM_PROGRAM, TERM_PROGRAM_VERSION, TMUX, TMUX_PANE } = process.env

for (const giveUpAt = Date.now() + MINUTE; !existsSync(path); await delay(20))
  if (Date.now() > giveUpAt) process.exit(1)
const { argv, cwd, env, awaitsTools, input }: LaunchSpec = JSON.parse(readFileSync(path, "utf8"))
rmSync(path)

const pending = awaitsTools ? `${path}.tools` : undefined
if (pending) {
  writeFileSync(pending, "")
  process.on("exit", () => rmSync(pending, { force: true }))
}

const piped = input && (await (await import("./piped-message.js")).pipedMessage(input, { cwd, env }))
const [program = "", ...args] = argv
const terminal = { TERM, TERM_PROGRAM, TERM_PROGRAM_VERSION, TMUX, TMUX_PANE, PWD: cwd }
const child = spawn(program, args, {
  cwd,
  stdio: [piped ? "pipe" : "inherit", "inherit", "inherit"],
  env: { ...withoutSessionVariables(process.env), ...env, ...terminal, [TOOLS_PENDING]: pending },
})
child.stdin?.on("error", () => {}).end(piped)

child.on("error", ({ message }) => {
  console.error(message)
  process.exit(127)
})
process.exit(await exitStatusOf(child))
