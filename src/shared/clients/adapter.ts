import type { ClientName } from "../../contract/client-names.js"
import type { OpenWindow, SessionRef, SessionState } from "../../contract/session.js"
import type { HookResult, Signal, Window } from "../../contract/signal.js"
import type { Environment } from "../../core/environment.js"
import type { TextLimit } from "../../core/text-limit.js"
import type { StepReader } from "./activity/step.js"
import type { CommitPaths } from "./commit-paths.js"
import type { DialogAdapter } from "./dialog-adapter.js"
import type { Observation } from "./observation.js"
import type { UsageReader } from "./usage/reader.js"

export type { Environment }

/**
 * What earshot knows about one coding client, apart from its `ClientSetup`. To add a client, implement both in adapters/,
 * and list it in contract/client-names.ts and the two registry.ts. Every command and hook loads every adapter, so load
 * libraries with `import()`.
 */
export interface Adapter {
  /** The client's program, which is also the name of its first window's member. */
  name: ClientName
  /** The product's name, as people see it. Commands accept it in place of `name`, as in `claude-code`. */
  title: string
  /** The most that the client passes to its model uncut, from a hook or a tool. Default: the strictest known cap. */
  textCap?: Partial<TextLimit>

  /**
   * For a client that stores its MCP servers under the project's full path, and so loses ours when the project moves:
   * its hooks file. That file moves along, so a hook can notice the move and connect again (setup/moves.ts).
   */
  hooksFileIn?(root: string): string

  // Launching, for `run` and `worktree create`

  /** Extra arguments for a window that is given a name. A lead's or an anchor's also needs its own list of tools. */
  namedRunArgs?(given: readonly string[], options?: { hasMoreTools: boolean }): string[]
  /** Extra arguments for a window that earshot starts in tmux, which must share nothing and leave nothing running. */
  standaloneArgs?(given: readonly string[]): string[]
  /** Variables for every window that earshot starts, by `run` or in tmux. */
  launchVariables?: Record<string, string>
  /** The arguments that open a terminal window with a first prompt. Default: the prompt alone. */
  promptArgs?(prompt: string, messageId: string): string[]
  /** The arguments that open a window again, with the options in `given`. Without it, a restart begins afresh. */
  resumeArgs?(given: readonly string[], resumption: { conversation: string | null; prompt: string | null }): string[]
  /** For a client whose sandbox can't write to `.git`: the arguments in `given`, changed so that it can write these. */
  allowCommits?(
    given: readonly string[],
    paths: CommitPaths,
    where: { cwd: string; env: Environment },
  ): Promise<string[]>
  /** The client exits with status 0 when it is sent SIGTERM, so only its last hook can tell that from a quit. */
  succeedsOnSignal?: boolean
  /** The route by which a long first message reaches the model intact. Default: "hook". See first-message.ts. */
  firstMessageVia?: "hook" | "stdin" | "resource"
  /** The client starts its first turn without waiting for its MCP servers. See tools-pending.ts. */
  promptsBeforeTools?: boolean

  // Commands in the agent's shell

  /** Matches the variables that tie a process to a session. A program that earshot launches doesn't inherit them. */
  sessionVariables: RegExp
  /** The session whose shell has these variables, or undefined if this client didn't set them. */
  shellSession(env: Environment): SessionKey | undefined
  /** Variables that the client sets only inside its sandbox, where no hub must be started. */
  sandboxVariables?: string[]
  /** Subcommands with which the client serves many projects, so that its working folder says nothing of the team. */
  serverCommands?: string[]

  // Hooks

  /** Whether this client is the program that ran the hook, or undefined if nothing proves it. See launched-by.ts. */
  ownsHook?(input: HookInput, env: Environment): boolean | undefined
  /** The folder that the session started in, if hooks are told. It decides the team when the shell has wandered off. */
  projectFolder?(env: Environment): string | undefined
  /** Translates a hook's input. Null ignores the event. `parseStandardHook` reads the format that most clients use. */
  parseHook(input: HookInput, env: Environment): HookRequest | null
  /** The JSON to print, when there is something to say. Default: `formatStandardOutput`. */
  formatHookOutput?(input: HookInput, answer: HookAnswer): object
  /** How many times in a row a stop hook may continue a turn. Default: no limit. */
  maxContinuations?: number
  /** The model never sees a turn again that was interrupted, nor the mail in it. */
  forgetsInterruptedTurns?: boolean
  /** For a client with no compaction hook: the text that a compaction leaves in its transcript. */
  compactionMarker?: string
  /** For `dialogs: remote`. Without it, the client's dialogs can be answered only in its window. */
  dialogs?: DialogAdapter

  /** Reads what no hook says from the client's files. It runs every two seconds during work, so it starts no program. */
  observe?(window: OpenWindow): Observation

  // The MCP server

  /** As `ownsHook`, for the MCP server. Default: true if the parent process is the client. */
  ownsServer?(env: Environment): boolean | undefined
  /** The windows that this MCP server may be serving. Default: the parent process. */
  serverWindows?(cwd: string, env: Environment): Window[]
  /** The session that made a tool call, given the call's `_meta`. Default: the first window's. */
  toolCaller?(windows: readonly Window[], env: Environment, meta: Record<string, unknown>): SessionKey

  // What the agent is doing, for `peek` and `usage`, and for naming a long tool call

  /** Loads the reader of the file that a signal's `transcript` names. `jsonLinesReader` makes one. Default: hooks only. */
  loadStepReader?(): Promise<StepReader>
  /** Loads the reader of the tokens in that file, for `usage`. `appendedLinesReader` makes one. Default: unknown. */
  loadUsageReader?(): Promise<UsageReader>

  // Waking, which waking.ts explains

  /** How an idle session is woken. `doctor` prints it after "by". Without it, mail waits for the next turn. */
  wakeRoute?: string
  /** Wakes a window from outside. Without it, a listener inside the session has to fetch the wake text. */
  wake?(window: OpenWindow, text: string): Promise<void>
  /** If the session's own MCP server can wake it: the function that does so. */
  serverWaker?(env: Environment): ((text: string) => Promise<void>) | undefined
  /** If a listening hook wakes the client by printing to standard error: the status with which it exits. */
  wakeExitStatus?: number
  /** Why this window can't be woken, or null if it can. */
  whyNoWake?(window: Pick<OpenWindow, "env" | "cwd" | "worktree">): string | null
  /** Asks the client what it is doing, since no hook fires when a turn is interrupted. */
  inspect?(window: OpenWindow, others: readonly OpenWindow[]): Promise<Inspection>
  /** For a client that runs no hook before its first prompt: finds its windows in these worktrees. */
  findWindows?(worktrees: readonly string[]): { window: Window; cwd: string }[]
}

export type SessionKey = Pick<SessionRef, "pid" | "id" | "isSubagent">

/** The JSON on a hook's standard input. `listen` and `hold` are added, and true if the hook was run with that flag. */
export type HookInput = Record<string, unknown>

export type HookSignal = Omit<Signal, "client" | "cwd" | "inheritedName">

/**
 * A signal for the hub, or the reason to stop a tool call. With `listen`, the hook then blocks until a wake is due. A
 * "fallback" listener gets the wake only if there is no "main" one, or the first try has failed.
 */
export type HookRequest = { signal: HookSignal; listen?: "main" | "fallback" } | { deny: string }

/** `pointer` is the wake text, under its stored name. `notice` is for the person at the terminal. */
export type HookAnswer =
  { deny: string } | { pointer: string } | (HookResult & { event: Signal["event"]; notice?: string })

export interface Inspection {
  state?: SessionState
  nativeId?: string
  /** The window must not be woken now, as when the human is typing. */
  isOffLimits?: boolean
}
