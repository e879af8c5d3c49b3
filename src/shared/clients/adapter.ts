import type { ClientName } from "../../contract/client-names.js"
import type { OpenWindow, SessionRef, SessionState } from "../../contract/session.js"
import type { HookResult, Signal, Window } from "../../contract/signal.js"
import type { Environment } from "../../core/environment.js"
import type { SettingsEdit } from "./setup/edit.js"

export type { Environment }

/** What earshot knows about one coding client. Everything else in this folder is the same for all. */
export interface Adapter {
  name: ClientName
  title: string

  // Setting up

  /** What `connect` puts into the client's settings for this worktree. Two worktrees may name the same file. */
  settingsEdits(site: SetupContext): SettingsEdit[]
  /**
   * For a client that keeps its MCP servers by the project's full path, and so loses ours when the team is moved:
   * the file in the team's folder that holds its hooks, which move along.
   */
  hooksFileIn?(root: string): string
  /** What the user has yet to approve or change in the client, for it to work in this worktree. */
  checkSetup(site: SetupContext): Promise<SetupProblem[]>
  /** How an idle session is woken, for `doctor`. */
  wakeRoute: string
  /** What `earshot run` adds, so that the name reaches the hooks and, for an anchor, so that it gets its own list of tools. */
  namedRunArgs?(given: readonly string[], options?: { isAnchor: boolean }): string[]
  /** What starts its terminal interface with a first prompt, which points to the message with this id. */
  promptArgs(pointer: string, id: string): string[]
  /**
   * The way by which that message reaches its model uncut and unchanged: from the prompt's hook, on its standard input,
   * or as a resource of the MCP server.
   */
  firstMessageVia: "hook" | "stdin" | "resource"
  /** It begins that turn without waiting for its MCP servers. */
  promptsBeforeTools?: boolean

  // Inside a hook, or the MCP server

  /** Whether this client, and no other program, runs the hook. Undefined if nothing proves either. */
  ownsHook(input: Record<string, unknown>, env: Environment): boolean | undefined
  /** The same for the MCP server. */
  ownsServer(env: Environment): boolean | undefined
  /** Null for an event that doesn't concern us. `deny` stops a tool, with that reason. */
  parseHook(input: Record<string, unknown>, env: Environment): HookRequest | null
  /** What to print. Called only when there is something to say. */
  formatHookOutput(input: Record<string, unknown>, answer: HookAnswer): object
  /** The window that started this MCP server. */
  serverWindows(cwd: string, env: Environment): Window[]
  /** Which session a tool call comes from. */
  toolCaller(windows: readonly Window[], env: Environment, meta: Record<string, unknown>): SessionRef
  /** If the session's own MCP server is what wakes it. */
  canWakeFromServer?(env: Environment): boolean
  wakeFromServer?(pointer: string, env: Environment): Promise<void>

  // Inside the hub or, if that is on another machine, the MCP server

  /** After this many in a row, the client ignores a request to go on with the turn. */
  maxContinuations?: number
  whyNoWake?(session: Pick<OpenWindow, "env" | "cwd" | "worktree">): string | null
  /** What the client itself shows, since no hook fires when a turn is interrupted. */
  inspect?(session: OpenWindow, others: readonly OpenWindow[]): Promise<Inspection>
  /** If the hub wakes it directly. Otherwise a listener inside the session fetches the pointer. */
  wake?(session: OpenWindow, pointer: string): Promise<void>
  /** For a client that runs no hook before its first prompt: its windows in these worktrees. */
  findWindows?(worktrees: readonly string[]): { window: Window; cwd: string }[]
  /** For a client that has no hook for compaction: the text that one leaves in its transcript. */
  compactionMarker?: string
}

export interface SetupContext {
  /** The main worktree. */
  root: string
  worktree: string
  env: Environment
  /** What starts earshot. */
  command: readonly string[]
  /** What goes before it in the hook that follows a tool call, so that most of those start no Node. */
  afterToolPrefix: readonly string[]
}

export interface SetupProblem {
  check: "trust" | "hooks" | "wake"
  problem: string
  fix: string
  /** It works as the user has chosen, but they may not know what follows. */
  isByChoice?: boolean
}

export type HookSignal = Omit<Signal, "client" | "cwd" | "inheritedName">

export type HookRequest =
  | { signal: HookSignal }
  | { deny: string }
  /** Block until there is a pointer. */
  | { listen: HookSignal; isFallback: boolean }

export type HookAnswer =
  | { deny: string }
  | { pointer: string }
  | (HookResult & { event: Signal["event"] /** For the person at the terminal. */; notice?: string })

export interface Inspection {
  state?: SessionState
  nativeId?: string
  /** It must not be woken just now, as when the human is typing. */
  isOffLimits?: boolean
}
