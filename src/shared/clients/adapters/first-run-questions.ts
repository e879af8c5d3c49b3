// What the clients ask before they start. It only explains a delay: a window counts as open by its own hook or call.

const QUESTIONS: [RegExp, string | undefined][] = [
  [/Untrusted MCP server in/, "asks you to review and trust earshot's MCP server"],
  [/Hooks need review|Untrusted hooks in/, "asks you to review and trust earshot's hooks"],
  [
    /Trust (this|project) (folder|repository)\?|Yes, I trust this|Do you trust the (files|contents)|Do you trust this folder\?/,
    "asks whether you trust the folder",
  ],
  [
    /Select login method|Sign in with ChatGPT|Finish signing in via|How would you like to authenticate|No models available\. Use/,
    "asks you to sign in",
  ],
  [/Connect a Provider/, "asks you to sign in"],
  [/Choose the text style|Do you want to use this API key\?/, "asks its first-run questions"],
  [/running in Bypass Permissions mode/, "asks whether you accept running without permission checks"],
  [/[Nn]ew MCP servers? found|Allow external CLAUDE\.md/, "asks whether it may load what the project names"],
  [/Skip until next version|Use existing model/, "offers an update"],
  [/Resume from summary/, "asks how to resume its conversation"],
  // This stands below a question that has been answered, and is still on the screen.
  [/restarting to apply the trust changes/, undefined],
]

/** The question that the screen shows, in words that follow a member's name. */
export function questionOn(screen: string): string | undefined {
  const shown = screen.split("\n").flatMap((line) => QUESTIONS.filter(([pattern]) => pattern.test(line)))
  return shown.at(-1)?.[1]
}

export function asksForTrust(screen: string): boolean {
  return questionOn(screen)?.includes("trust") ?? false
}
