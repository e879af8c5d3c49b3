import type { Environment } from "../command.js"
import type { Sandbox } from "../sandbox.js"

export const MADE_UP_KEY = "made-up-key-for-a-scripted-model"

export interface Setup {
  sandbox: Sandbox
  modelUrl: string
  /** Whether shell commands and edits run at once or raise a permission dialog. */
  permissions: "approved" | "ask"
}

/** All that differs between clients. `Client` does the rest. */
export interface Driver {
  command: string
  /** Writes the user-level settings, keeping whatever else is in them. */
  configure(setup: Setup): void
  trustFolder(sandbox: Sandbox, folder: string): void
  /** For a client whose windows all read the model's address from one file, as each conversation starts. */
  selectModel?(setup: Setup): void
  environment(setup: Setup): Environment
  /** Removes what the client keeps outside the sandbox's folders. */
  cleanUp?(sandbox: Sandbox): void
  headlessArgs(prompt: string): string[]
  resumeLatestArgs: string[]
  slashCommands: { compact: string; clear: string; quit: string }
  screens: { started?: RegExp; working: RegExp; dialog: RegExp; compacted: RegExp; confirmInterrupt?: RegExp }
  /** The text in the input box, or undefined when the screen shows no such box. */
  draftOn(screen: string): string | undefined
  /** For a client that has the user review hooks at start-up. */
  hookTrust?: { prompt: RegExp; acceptKeys: string[] }
}
