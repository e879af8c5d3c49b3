import type { Environment } from "../command.js"
import type { ToolReply } from "../model/script.js"
import type { Dialect } from "../model/wire-api.js"
import type { Sandbox } from "../sandbox.js"

export const MADE_UP_KEY = "made-up-key-for-a-scripted-model"

export interface Setup {
  sandbox: Sandbox
  modelUrl: string
  /** Whether shell commands and edits run at once or raise a permission dialog. */
  permissions: "approved" | "ask"
}

/** What the shared scenarios must know of a client. They name no client themselves. */
export interface Traits {
  /** The share of its context that 60,000 tokens fill. */
  contextShare: number
  /** The call with which the model asks its user this question, if it has a tool for that. */
  asking?(question: { question: string; header: string; options: { label: string; description: string }[] }): ToolReply
  /** The arguments that open a copy of the latest conversation. */
  forkArgs?: string[]
  /** Arguments without which a command in its shell can't reach the hub. */
  argsToReachHub?: string[]
  /** A wake is typed into its prompt, and so waits until that is empty. */
  wakeWaitsForDraft?: true
  /** It overwrites its command line with its name, so no other process sees its arguments. */
  hidesArguments?: true
  /** How many requests it makes before it gives up on a key that is refused. Default: one. */
  signInTries?: number
  /** A first message reaches its model with `&lt;` and `&gt;` for angle brackets. */
  escapesFirstMessage?: true
  /** It doesn't record the requests with which it compacts. */
  omitsCompactionUsage?: true
}

/** All that differs between clients. `Client` does the rest. */
export interface Driver {
  command: string
  traits: Traits
  /** Its names for tools, where it shares an API with another client. */
  dialect?: Dialect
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
  /** For a client that asks why a dialog was refused. Enter gives no reason. */
  denialQuestion?: RegExp
  /** The text in the input box, or undefined when the screen shows no such box. */
  draftOn(screen: string): string | undefined
  /** For a client that has the user review hooks at start-up. The same keys accept `nextPrompt`, a second question. */
  hookTrust?: { prompt: RegExp; acceptKeys: string[]; nextPrompt?: RegExp }
}
