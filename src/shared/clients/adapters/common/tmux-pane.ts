import { setTimeout as delay } from "node:timers/promises"
import type { OpenWindow } from "../../../../contract/session.js"
import type { Environment } from "../../adapter.js"
import { runProgram } from "./client-process.js"

// Reaching a window through the tmux pane that it runs in.

export const TMUX_VARIABLES = ["TMUX", "TMUX_PANE"]

// An Enter right behind other keys is taken for part of a paste.
const PAUSE_BEFORE_ENTER = 300

export function tmuxArgs(env: Environment, command: string, ...args: string[]): string[] {
  return [...serverArgs(env), command, "-t", env.TMUX_PANE ?? "", ...args]
}

export function tmux({ env }: OpenWindow, command: string, ...args: string[]): Promise<string> {
  return runProgram("tmux", tmuxArgs(env, command, ...args), env)
}

/** Types into an empty prompt, and sends it. `readDraft` gives what the prompt holds, or null if it takes no input. */
export async function typePrompt(window: OpenWindow, text: string, readDraft: () => Promise<string | null>) {
  await paste(window, text, "-p")
  await delay(PAUSE_BEFORE_ENTER)
  // If the human has begun to type after all, or a dialog has opened, Enter is theirs to press.
  const plain = (shown: string | null) => shown?.replace(/[\s│]/g, "")
  if (plain(await readDraft()) !== plain(text)) throw new Error("its prompt changed while the wake was typed")
  await pressEnter(window)
}

export function pressEnter(window: OpenWindow): Promise<void> {
  return paste(window, "\r")
}

/**
 * Keys would be obeyed by copy mode, and be copied to synchronized panes. A paste reaches only this pane's program, and
 * with `-p` it is marked as one, so that a dialog which has just opened takes no letter of it for an answer.
 */
async function paste({ env }: OpenWindow, text: string, ...options: string[]): Promise<void> {
  const buffer = ["-b", `earshot-${env.TMUX_PANE}`]
  const pasting = ["paste-buffer", "-t", env.TMUX_PANE ?? "", "-d", ...buffer, ...options]
  await runProgram("tmux", [...serverArgs(env), "set-buffer", ...buffer, text, ";", ...pasting], env)
}

function serverArgs({ TMUX = "" }: Environment): string[] {
  return ["-u", "-S", TMUX.split(",")[0] ?? ""]
}
