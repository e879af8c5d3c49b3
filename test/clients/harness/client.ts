import type { CommandResult, Place } from "./command.js"
import { claude } from "./drivers/claude.js"
import { codex } from "./drivers/codex.js"
import { copilot } from "./drivers/copilot.js"
import type { Driver, Setup, Traits } from "./drivers/driver.js"
import { gemini } from "./drivers/gemini.js"
import { kilo } from "./drivers/kilo.js"
import { opencode } from "./drivers/opencode.js"
import { pi } from "./drivers/pi.js"
import { qwen } from "./drivers/qwen.js"
import { ModelServer } from "./model/model-server.js"
import { inOrder, type ModelRequest, type Script } from "./model/script.js"
import { killAll, processesInGroup } from "./processes.js"
import type { Sandbox } from "./sandbox.js"
import type { Terminal } from "./terminal.js"
import { type Probe, waitFor } from "./wait.js"

const DRIVERS = { claude, codex, opencode, gemini, copilot, pi, qwen, kilo }
export type ClientName = keyof typeof DRIVERS
export const CLIENT_NAMES = Object.keys(DRIVERS) as ClientName[]
export const traitsOf = (name: ClientName): Traits => DRIVERS[name].traits

/** Clients draw a turn's start and its steps a moment late, so one idle frame proves nothing. */
const IDLE_FOR_MS = 500
/** Clients take an Enter right behind other keys for part of a paste, and a new dialog ignores keys. */
const SETTLED_FOR_MS = 250

export interface ClientOptions {
  script?: Script
  permissions?: Setup["permissions"]
  /** False for a user who has not accepted the question about the repository. */
  isTrusted?: boolean
}

export interface LaunchOptions extends Partial<Place> {
  args?: string[]
  /** What starts the client in place of its own command, such as `["earshot", "run", "codex"]`. */
  command?: string[]
}

export interface OpenOptions extends LaunchOptions {
  /** Accepts Codex's hook review when it appears, as a user would. */
  trustHooks?: boolean
}

/** One window of a real client, with a scripted model of its own. */
export class Client {
  private opened?: { terminal: Terminal; options: OpenOptions }
  private lastPrompt = ""

  private constructor(
    readonly name: ClientName,
    readonly model: ModelServer,
    private readonly driver: Driver,
    private readonly setup: Setup,
  ) {}

  /** Starts the model and writes the user's settings. The client itself starts with `open` or `headless`. */
  static async create(name: ClientName, sandbox: Sandbox, options: ClientOptions = {}): Promise<Client> {
    const model = await ModelServer.start(options.script ?? inOrder(), DRIVERS[name].dialect)
    sandbox.onDispose(() => model.close())
    sandbox.onDispose(async () => DRIVERS[name].cleanUp?.(sandbox))
    const setup = { sandbox, modelUrl: model.url, permissions: options.permissions ?? "approved" }
    DRIVERS[name].configure(setup)
    if (options.isTrusted ?? true) DRIVERS[name].trustFolder(sandbox, sandbox.repo)
    return new Client(name, model, DRIVERS[name], setup)
  }

  get resumeLatestArgs(): string[] {
    return this.driver.resumeLatestArgs
  }

  get reviewsHooks(): boolean {
    return this.driver.hookTrust !== undefined
  }

  get terminal(): Terminal {
    if (!this.opened) throw new Error(`${this.name} has not been opened`)
    return this.opened.terminal
  }

  /** Starts the client in tmux and waits until it takes a prompt. */
  async open(options: OpenOptions = {}): Promise<void> {
    await this.launch(options)
    const { hookTrust, screens } = this.driver
    const isReady = (screen: string) => this.isIdle(screen) && (screens.started?.test(screen) ?? true)
    const asksForTrust = (screen: string) => hookTrust?.prompt.test(screen) ?? false
    await this.waitForSteadyScreen("to start", IDLE_FOR_MS, (screen) => asksForTrust(screen) || isReady(screen))
    if (!asksForTrust(await this.screen())) return
    if (!options.trustHooks) throw new Error(`${this.name} asks to review hooks: open it with \`trustHooks\``)
    await this.acceptHooks()
    await this.waitForSteadyScreen("to start", IDLE_FOR_MS, isReady)
  }

  /** Accepts the hook review of a window that was started with `launch`, or by something else. */
  async trustHooks(): Promise<void> {
    const { hookTrust } = this.driver
    if (!hookTrust) return
    await this.waitForSteadyScreen("to ask about hooks", IDLE_FOR_MS, (screen) => hookTrust.prompt.test(screen))
    await this.acceptHooks()
  }

  /** Like `open`, without the wait: for a client that starts with a prompt or a dialog. */
  async launch(options: LaunchOptions = {}): Promise<void> {
    const terminal = await this.setup.sandbox.openTerminal(this.commandLine(options), this.prepare(options))
    this.opened = { terminal, options }
  }

  /** The variables with which something else must start this client, for it to talk to this model. */
  environment(): Place["env"] {
    return this.prepare({}).env
  }

  /** For a window that something else has started. */
  async adopt(session: string): Promise<void> {
    this.opened = { terminal: await this.setup.sandbox.terminalOf(session), options: {} }
  }

  /** Opens the latest conversation again, in the same folder and environment unless told otherwise. */
  resume(options: OpenOptions = {}): Promise<void> {
    const args = [...this.driver.resumeLatestArgs, ...(options.args ?? [])]
    return this.open({ ...this.opened?.options, ...options, args })
  }

  headless(prompt: string, options: LaunchOptions = {}): Promise<CommandResult> {
    const command = [...this.commandLine(options), ...this.driver.headlessArgs(prompt)]
    return this.setup.sandbox.run(command, this.prepare(options))
  }

  screen(options?: { styled?: boolean }): Promise<string> {
    return this.terminal.screen(options)
  }

  /** The text in the input box, or undefined when there is no such box on screen. */
  async draft(): Promise<string | undefined> {
    return this.driver.draftOn(await this.screen())?.trim()
  }

  /** Types one line without sending it. */
  async type(draft: string): Promise<void> {
    await this.terminal.type(draft)
    await this.waitForSteadyScreen(`to show the draft "${draft}"`, SETTLED_FOR_MS, (screen) =>
      withoutSpaces(this.driver.draftOn(screen) ?? "").includes(withoutSpaces(draft)),
    )
  }

  async eraseDraft(): Promise<void> {
    await this.terminal.press("C-u")
    await this.waitFor("to erase its draft", async () => (await this.draft()) === "")
  }

  /** Presses Esc during a turn, and once more where the client asks for that. */
  async interrupt(): Promise<void> {
    await this.waitUntilWorking()
    await this.terminal.press("Escape")
    if (this.driver.screens.confirmInterrupt) {
      await this.waitForScreen(this.driver.screens.confirmInterrupt)
      await this.terminal.press("Escape")
    }
    await this.waitUntilIdle()
  }

  /** Sends a prompt, and returns the request that carried it to the model. */
  async prompt(text: string): Promise<ModelRequest> {
    const from = this.model.requests.length
    this.lastPrompt = text
    await this.submit(text)
    return this.waitForRequest(text, { from })
  }

  /** The first request, counting from index `from`, whose `latest` matches. */
  waitForRequest(pattern: string | RegExp, { from = 0 } = {}): Promise<ModelRequest> {
    return this.waitFor(`to send its model ${pattern}`, () =>
      this.model.requests.slice(from).find((request) => matches(request.latest, pattern)),
    )
  }

  async waitForScreen(pattern: string | RegExp): Promise<void> {
    await this.waitFor(`to show ${pattern}`, async () => matches(await this.screen(), pattern))
  }

  waitUntilIdle(): Promise<void> {
    return this.waitForSteadyScreen("to be idle", IDLE_FOR_MS, (screen) => this.isIdle(screen))
  }

  waitUntilWorking(): Promise<void> {
    return this.waitForScreen(this.driver.screens.working)
  }

  waitForDialog(): Promise<void> {
    return this.waitForSteadyScreen("to ask permission", IDLE_FOR_MS, (screen) =>
      this.driver.screens.dialog.test(screen),
    )
  }

  async isBusy(): Promise<boolean> {
    return !this.isIdle(await this.screen())
  }

  async showsDialog(): Promise<boolean> {
    return this.driver.screens.dialog.test(await this.screen())
  }

  approve(): Promise<void> {
    return this.answerDialog("Enter")
  }

  async deny(): Promise<void> {
    await this.answerDialog("Escape")
    const { denialQuestion } = this.driver
    if (!denialQuestion) return
    await this.waitForSteadyScreen("to ask why", SETTLED_FOR_MS, (screen) => denialQuestion.test(screen))
    await this.terminal.press("Enter")
  }

  async compact(): Promise<void> {
    const before = this.model.compactionRequests.length
    await this.submit(this.driver.slashCommands.compact)
    await this.waitFor("to ask for a summary", () => this.model.compactionRequests.length > before)
    await this.waitForScreen(this.driver.screens.compacted)
    await this.waitUntilIdle()
  }

  /** Only after a prompt, since it waits for that to leave the screen. */
  async clear(): Promise<void> {
    this.driver.selectModel?.(this.setup)
    await this.submit(this.driver.slashCommands.clear)
    await this.waitFor("to clear its screen", async () => !(await this.screen()).includes(this.lastPrompt))
    await this.waitUntilIdle()
  }

  async quit(): Promise<void> {
    await this.submit(this.driver.slashCommands.quit)
    await this.waitFor("to exit", () => this.terminal.hasExited())
  }

  /** Ends the window's foreground processes with no chance to clean up. Daemons live on, as after a real crash. */
  kill(): Promise<void> {
    return killAll(() => processesInGroup(this.terminal.pid))
  }

  /** Waits on any condition, and shows this client's screen if it never holds. */
  waitFor<T>(what: string, probe: Probe<T>): Promise<T> {
    const evidence = async () => (this.opened ? `Its screen:\n${(await this.screen()).trimEnd()}` : "")
    return waitFor(`${this.name} ${what}`, probe, { evidence })
  }

  private async acceptHooks(): Promise<void> {
    const { acceptKeys = [], nextPrompt } = this.driver.hookTrust ?? {}
    await this.terminal.press(...acceptKeys)
    if (!nextPrompt) return
    await this.waitForSteadyScreen("to ask its second question", IDLE_FOR_MS, (screen) => nextPrompt.test(screen))
    await this.terminal.press(...acceptKeys)
  }

  private commandLine({ command = [this.driver.command], args = [] }: LaunchOptions): string[] {
    return [...command, ...args]
  }

  private prepare({ cwd = this.setup.sandbox.repo, env }: LaunchOptions): Place {
    if (cwd !== this.setup.sandbox.repo) this.driver.trustFolder(this.setup.sandbox, cwd)
    this.driver.selectModel?.(this.setup)
    return { cwd, env: { ...this.driver.environment(this.setup), ...env } }
  }

  private async submit(text: string): Promise<void> {
    await this.type(text)
    await this.terminal.press("Enter")
  }

  private async answerDialog(key: string): Promise<void> {
    await this.waitForDialog()
    const requestsBefore = this.model.requests.length
    await this.terminal.press(key)
    // The next request may bring the next dialog before this one is seen to close.
    await this.waitFor(
      "to close its dialog",
      async () => this.model.requests.length > requestsBefore || !(await this.showsDialog()),
    )
  }

  private isIdle(screen: string): boolean {
    const { working, dialog } = this.driver.screens
    return this.driver.draftOn(screen) !== undefined && !working.test(screen) && !dialog.test(screen)
  }

  private async waitForSteadyScreen(what: string, forMs: number, holds: (screen: string) => boolean): Promise<void> {
    let since: number | undefined
    await this.waitFor(what, async () => {
      since = holds(await this.screen()) ? (since ?? performance.now()) : undefined
      return since !== undefined && performance.now() - since >= forMs
    })
  }
}

function matches(text: string, pattern: string | RegExp): boolean {
  return typeof pattern === "string" ? text.includes(pattern) : pattern.test(text)
}

/** An input box wraps long lines wherever it likes. */
function withoutSpaces(text: string): string {
  return text.replace(/\s/g, "")
}
