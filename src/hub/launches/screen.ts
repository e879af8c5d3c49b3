import { oneLine } from "../../core/text.js"
import { environmentFor } from "../system/exec.js"
import type { Teammate } from "../team/teammate.js"
import { isLaunchedHere } from "./records.js"
import { capturePane } from "./tmux.js"

const SHOWN_LINES = 8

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
