import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { newWakeText } from "../../src/contract/wording/wake.js"
import { processInfo } from "../../src/core/processes.js"
import { wakeCodex } from "../../src/shared/clients/adapters/codex-waking.js"
import { findProgram, skipWithout } from "../support/prerequisites.js"
import { repositoryWithTmux } from "../support/worktrees.js"

// Where a wake must not be typed. test/clients/up.test.ts shows that the real Codex takes one that is.

const HINT = "\x1b[2mAsk Codex to do anything\x1b[0m"
const EMPTY = `› ${HINT}\x1b[3G`

/** Shows a screen, and logs its input. As in Codex, text replaces the prompt's hint. */
const SCREEN = `const [, , log, screen] = process.argv
  process.stdin.setRawMode(true).on("data", (keys) => {
    require("fs").appendFileSync(log, keys)
    process.stdout.write("\\x1b[K" + keys)
  })
  process.stdout.write(screen)
  require("fs").writeFileSync(log + ".pid", String(process.pid))`

function machine() {
  const { repo, bin, tmux } = repositoryWithTmux()
  writeFileSync(join(bin, "screen.cjs"), SCREEN)
  writeFileSync(join(bin, "codex"), "#!/bin/sh\necho no rollout found >&2; exit 1\n", { mode: 0o755 })
  let count = 0

  async function open(screen: string, where = ["new-session", "-x", "160"]) {
    const log = join(bin, `input${count++}`)
    writeFileSync(log, "")
    const program = ["node", join(bin, "screen.cjs"), log, screen, "--no-daemon"]
    const [id, socket] = tmux(...where, "-dP", "-F", "#{pane_id} #{socket_path}", ...program).split(/\s/)
    await expect.poll(() => tmux("capture-pane", "-p", "-t", id)).toContain("›")
    await expect.poll(() => readFileSync(`${log}.pid`, "utf8")).not.toBe("")
    const { pid, birth } = processInfo(Number(readFileSync(`${log}.pid`, "utf8")))
    const env = { ...repo.env, TMUX: `${socket},1,0`, TMUX_PANE: id }
    return { id, window: { nativeId: "thread", env, process: { pid, birth } }, input: () => readFileSync(log, "utf8") }
  }
  return { tmux, open, wake: (window, text = newWakeText()) => wakeCodex(window, text, bin) }
}

describe.skipIf(skipWithout("tmux", findProgram("tmux")))("a wake for Codex", () => {
  test("goes into its empty prompt, and into no pane that is synchronized with that", async () => {
    const { tmux, open, wake } = machine()
    const codex = await open(EMPTY)
    const other = await open("› ", ["split-window", "-t", codex.id])
    tmux("set-option", "-w", "-t", codex.id, "synchronize-panes", "on")
    const text = newWakeText()
    await wake(codex.window, text)
    await expect.poll(codex.input).toBe(`${text}\r`)
    expect(other.input()).toBe("")
  })

  test("sends one that an earlier try has left in the prompt, and that fills its line", async () => {
    const { open, wake } = machine()
    const codex = await open(`› ${newWakeText()}\r\n\x1b[3G`)
    await wake(codex.window)
    await expect.poll(codex.input).toBe("\r")
  })

  test.each(
    Object.entries({
      "a draft": "› half a thought\x1b[3G",
      "a turn": `Working (3s • esc to interrupt)\r\n${EMPTY}`,
      "a list of choices": `${EMPTY}\x1b[?25l`,
      "the field of a question": `${EMPTY}\x1b7\r\n\r\n  enter to submit answer | esc to interrupt\x1b8`,
    }),
  )("isn't typed into %s", async (_, screen) => {
    const { open, wake } = machine()
    const codex = await open(screen)
    await expect(wake(codex.window)).rejects.toThrow()
    expect(codex.input()).toBe("")
  })

  test("isn't typed in copy mode, nor into a pane that another program has", async () => {
    const { tmux, open, wake } = machine()
    const [codex, other] = [await open(EMPTY), await open(EMPTY)]
    tmux("copy-mode", "-t", codex.id)
    const inherited = { ...codex.window, env: other.window.env }
    const ended = { ...other.window, process: { ...other.window.process, birth: "1" } }
    for (const window of [codex.window, inherited, ended]) await expect.soft(wake(window)).rejects.toThrow()
    expect([codex.input(), other.input()]).toEqual(["", ""])
  })
})
