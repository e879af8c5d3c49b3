import { BatchingCaller } from "../../agent/sdk/batching-caller.js"
import { callerFolder } from "../../agent/sdk/caller-folder.js"
import { callerLocationOf, enclosingSession } from "../../agent/sdk/caller-location.js"
import { HubConnection } from "../../agent/sdk/hub-connection.js"
import { type HubFinder, hubFinder } from "../../agent/sdk/hub-finder.js"
import { oneShotTransport } from "../../agent/sdk/one-shot-transport.js"
import type { Caller, Input, OperationName, Output } from "../../contract/operations.js"
import { NOT_FOR_SUBAGENTS } from "../../contract/wording/subagents.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { ancestors } from "../../core/processes.js"
import { printable } from "../../core/text.js"
import { isAtTerminal, print, printStderr } from "./terminal.js"

export const EXIT = { done: 0, failed: 1, usage: 2, inVain: 3 } as const

/** With these a human answers dialogs, or gets the means to. The hub refuses them if an agent started the command. */
const NAMES_ANCESTORS: readonly OperationName[] = [
  "dialog",
  "answerDialog",
  "signInLink",
  "openPhone",
  "createToken",
  "rotateToken",
  "invite",
  "trust",
]

type View<Result> = (result: Result) => string

/** One run of a command: who speaks, the connection to the hub, and how to print. */
export class Invocation implements Caller {
  readonly as: string | undefined
  /** No `--as` was given. */
  readonly isNameInherited: boolean
  readonly json: boolean
  private cached: { finder: HubFinder; connection: HubConnection; calls: BatchingCaller } | undefined
  private hasWarned = false
  private ancestors: number[] | undefined

  constructor(
    options: { as?: string; json?: boolean },
    private readonly env = process.env,
    /** The folder whose team is called. By default the speaker's own. */
    private readonly folder?: string,
  ) {
    this.as = options.as ?? (env.EARSHOT_AS || undefined)
    this.isNameInherited = options.as === undefined
    this.json = options.json ?? false
  }

  get finder(): HubFinder {
    return this.connected().finder
  }

  get connection(): HubConnection {
    return this.connected().connection
  }

  call: Caller["call"] = (name, input, options) => {
    // A guest's hub is not told where a command runs, so it can't refuse a subagent itself.
    if (name === "take" && this.finder.joinedFrom && enclosingSession(this.env)?.isSubagent)
      return Promise.reject(new EarshotError("forbidden", NOT_FOR_SUBAGENTS))
    if (NAMES_ANCESTORS.includes(name)) this.ancestors ??= [...ancestors()].map(({ pid }) => pid)
    return this.connected().calls.call(name, input, options)
  }

  silenceWarnings(): void {
    this.hasWarned = true
  }

  isSpeaker(name: string): boolean {
    return this.as !== undefined && nameKey(this.as) === nameKey(name)
  }

  /** The same invocation as the local user, for adding a member that can't speak yet. */
  withoutSpeaker(): Invocation {
    return new Invocation({ json: this.json }, {}, this.folder)
  }

  /** For a command that sets up the current folder, even if an agent of another team runs it. */
  inThisFolder(): Invocation {
    return new Invocation({ as: this.isNameInherited ? undefined : this.as, json: this.json }, this.env, process.cwd())
  }

  /** Prints the result as JSON with `--json`, and otherwise as `view` formats it. */
  show<Result>(result: Result, view: View<Result>): Promise<void> {
    return print(this.json ? printable(JSON.stringify(result)) : view(result))
  }

  async callAndShow<Name extends OperationName>(name: Name, input: Input<Name>, view: View<Output<Name>>) {
    await this.show(await this.call(name, input), view)
  }

  /** A caller that resolves refs, files reports and passes on the environment. Few commands need it, so it loads late. */
  async withLocalContext(): Promise<Caller> {
    const { withLocalContext } = await import("../../shared/local/local-context.js")
    return withLocalContext(this, { cwd: process.cwd(), stateFolder: this.finder.location?.dir ?? null })
  }

  private connected() {
    if (this.cached) return this.cached
    const cwd = this.folder ?? callerFolder(process.cwd(), process.env)
    const finder = hubFinder({ cwd }, process.env)
    const location = callerLocationOf(cwd, enclosingSession(this.env), this.isNameInherited)
    const connection = new HubConnection({
      finder,
      transport: oneShotTransport(finder),
      as: this.as,
      via: isAtTerminal() ? "terminal" : "script",
      callerLocation: () => ({ ancestors: this.ancestors, ...location() }),
      retryFor: (finder.location ? 12 : 3) * SECOND,
      onWarning: (warning) => {
        if (!this.hasWarned) printStderr(`warning: ${printable(warning)}`)
        this.hasWarned = true
      },
    })
    this.cached = { finder, connection, calls: new BatchingCaller(connection) }
    return this.cached
  }
}
