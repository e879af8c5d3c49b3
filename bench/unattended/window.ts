import { randomUUID } from "node:crypto"
import { join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import type { Client } from "../../test/clients/harness/client.js"
import { writeText } from "../../test/clients/harness/files.js"
import type { Sandbox } from "../../test/clients/harness/sandbox.js"
import { waitFor } from "../../test/clients/harness/wait.js"
import { argsByHand, quitsDuringTurn } from "./client-ways.js"

const KEY_PAUSE_MS = 1000
const MAX_PRESSES = 10
/** Time for a build that restarts clients to do so, or there would be two windows. */
const RESTART_MS = 10_000

/** What a person can do at a member's window. It follows the member when earshot starts it in a new one. */
export class Window {
  constructor(
    readonly name: string,
    readonly client: Client,
    private readonly sandbox: Sandbox,
  ) {}

  private get worktree(): string {
    return join(this.sandbox.repo, ".earshot", "worktrees", this.name)
  }

  /** Returns whether the member's client runs. */
  async attach(): Promise<boolean> {
    const format = "#{session_name} #{pane_dead} #{pane_current_path}"
    const { stdout } = await this.sandbox.run(["tmux", "list-panes", "-a", "-F", format])
    const live = stdout.split("\n").find((line) => line.endsWith(` 0 ${this.worktree}`))
    if (live) await this.client.adopt(live.split(" ")[0])
    return Boolean(live) || !(await this.client.terminal.hasExited().catch(() => true))
  }

  async screen(): Promise<string> {
    await this.attach()
    return (await this.client.screen().catch(String)).trimEnd()
  }

  async kill(): Promise<void> {
    await this.attach()
    await this.client.kill()
  }

  async quit(beforeTyping: () => void): Promise<void> {
    await this.attach()
    if (!quitsDuringTurn(this.client.name)) await this.client.interrupt()
    beforeTyping()
    await this.client.quit()
  }

  /** Takes the first choice on each page of the dialog. */
  async answerDialog(): Promise<void> {
    await this.attach()
    await this.enterUntilRequest()
  }

  private async enterUntilRequest(): Promise<void> {
    const { requests } = this.client.model
    const before = requests.length
    // A new dialog ignores Enter, and so does a client that has just resumed.
    for (let presses = 0; presses < MAX_PRESSES; presses++) {
      await delay(KEY_PAUSE_MS)
      if (requests.length > before) return
      await this.client.terminal.press("Enter")
    }
  }

  async interruptWith(prompt: string): Promise<void> {
    await this.attach()
    await this.client.interrupt()
    await this.client.prompt(prompt)
  }

  /** Gets the client to take a prompt, whatever state it is in, and with no help from earshot. */
  async forcePrompt(prompt: string): Promise<void> {
    if ((await this.attach()) && !(await this.breakOff())) {
      await this.client.kill()
      await delay(RESTART_MS)
    }
    if (!(await this.attach())) await this.client.resume({ cwd: this.worktree, args: argsByHand(this.client.name) })
    await this.awaitKeys()
    await this.client.type(prompt)
    await this.enterUntilRequest()
  }

  /** A client that has just resumed may show its input box, and still drop what is typed. */
  private async awaitKeys(): Promise<void> {
    await this.client.waitFor("to take keys", async () => {
      await this.client.terminal.type("ready")
      await delay(KEY_PAUSE_MS)
      return (await this.client.draft())?.includes("ready")
    })
    await this.client.terminal.press("C-u")
  }

  /** Esc ends a turn, a retry and a dialog alike. Returns whether the client is idle. */
  private async breakOff(): Promise<boolean> {
    for (let presses = 0; presses < MAX_PRESSES; presses++) {
      if (!(await this.client.isBusy())) return true
      await this.client.terminal.press("Escape")
      await delay(KEY_PAUSE_MS)
    }
    return false
  }

  /** The path of a file that is made once the condition holds. */
  flagWhen(condition: () => boolean): string {
    const path = join(this.sandbox.root, "flags", randomUUID())
    void waitFor(path, condition, { deadlineMs: Number.POSITIVE_INFINITY }).then(() => writeText(path, ""))
    return path
  }
}
