import { oneLine } from "../../core/text.js"
import { environmentFor } from "../system/exec.js"
import type { Teammate } from "../team/teammate.js"
import { isLaunchedHere } from "./records.js"
import { capturePane } from "./tmux.js"

const SHOWN_LINES = 8

// The screen is read only to explain a delay. A window counts as open only by its own hook or call.
const DIALOGS: [RegExp, string | undefined][] = [
  [/Hooks need review/, "asks you to review and trust earshot's hooks"],
  [
    /Trust this (folder|repository)\?|Yes, I trust this|Do you trust the (files|contents)/,
    "asks whether you trust the folder",
  ],
  [
    /Select login method|Sign in with ChatGPT|Finish signing in via|How would you like to authenticate/,
    "asks you to sign in",
  ],
  [/Choose the text style|Do you want to use this API key\?/, "asks its first-run questions"],
  [/running in Bypass Permissions mode/, "asks whether you accept running without permission checks"],
  [/[Nn]ew MCP servers? found|Allow external CLAUDE\.md/, "asks whether it may load what the project names"],
  [/Skip until next version|Use existing model/, "offers an update"],
  [/Resume from summary/, "asks how to resume its conversation"],
  // This stands below a question that has been answered, and is still on the screen.
  [/restarting to apply the trust changes/, undefined],
]

/** What a client asks before it starts, in the hub's own words. */
export function questionOn(screen: string): string | undefined {
  const shown = screen.split("\n").flatMap((line) => DIALOGS.filter(([pattern]) => pattern.test(line)))
  return shown.at(-1)?.[1]
}

export function asksForTrust(screen: string): boolean {
  return questionOn(screen)?.includes("trust") ?? false
}

/** The last lines of a screen, which most often say why its program has ended. */
export function lastLinesOn(screen: string): string {
  const lines = screen.split("\n").filter((line) => line.trim() !== "")
  return lines
    .slice(-SHOWN_LINES)
    .map((line) => oneLine(line, 200))
    .join("\n")
}

/** The tmux session in which earshot has started the member, unless it has run elsewhere since. */
export function tmuxSessionOf(member: Teammate): string | null {
  return (isLaunchedHere(member) && !member.turns.launch.runner && member.turns.launch.pane?.session) || null
}

/** The screen of a member that earshot has started in tmux, also after it has ended. It may hold secrets. */
export async function screenOf(member: Teammate): Promise<string | null> {
  const { launch } = member.turns
  if (!launch?.pane || !tmuxSessionOf(member)) return null
  return (await capturePane(launch.pane, environmentFor(launch)).catch(() => null))?.screen ?? null
}
