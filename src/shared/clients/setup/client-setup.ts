import type { ClientName } from "../../../contract/client-names.js"
import type { Environment } from "../../../core/environment.js"
import type { SettingsEdit } from "./edit.js"

/** How a client is set up, by `connect`, `doctor` and `init --team`. No hook loads this, unlike the client's adapter. */
export interface ClientSetup {
  /** The oldest release that has all that the adapter relies on. `doctor` compares it with what `--version` prints. */
  lowestVersion: string
  /** For a client whose name other programs have too: it counts as installed only if `--version` prints this. */
  versionOutput?: RegExp
  /** What `connect` writes into the client's settings for one worktree. Two worktrees may name the same file. */
  settingsEdits(context: SetupContext): SettingsEdit[]
  /** What the user has yet to approve or change in the client. Falsy entries are skipped. */
  checkSetup?(context: SetupContext): Promise<(SetupProblem | false | undefined)[]>
  /** The arguments that let it edit files in its folder, and run these commands, without asking. For `init --team`. */
  workerArgs?(commands: readonly string[]): string[]
  /** No argument can allow it just some commands, so as a worker it waits for a human before it commits. */
  asksBeforeCommands?: true
}

export interface SetupContext {
  client: ClientName
  /** The main worktree. */
  root: string
  worktree: string
  env: Environment
  /** The command line that starts earshot. */
  command: readonly string[]
  /** Goes before `command` in the after-tool hook, so that most calls don't start Node. See after-tool.sh. */
  afterToolPrefix: readonly string[]
}

export interface SetupProblem {
  check: "trust" | "hooks" | "wake"
  problem: string
  fix: string
  /** The user has chosen this, so `doctor` shows a note instead of a fault. */
  isByChoice?: boolean
}
