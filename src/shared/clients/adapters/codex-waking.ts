import { setTimeout as delay } from "node:timers/promises"
import type { OpenWindow } from "../../../contract/session.js"
import { isWakeText } from "../../../contract/wording/wake.js"
import { SECOND } from "../../../core/duration.js"
import { errorMessage } from "../../../core/errors.js"
import { withoutEscapeCodes } from "../../../core/escape-codes.js"
import { isInForegroundOf, processInfo } from "../../../core/processes.js"
import { startQueuedWake } from "./codex-daemon.js"
import { runProgram } from "./common/client-process.js"
import { pressEnter, tmux, typePrompt } from "./common/tmux-pane.js"

// Codex is woken by `codex queue`. With no daemon, that takes seconds, and reaches no conversation that has yet to have
// a prompt or was interrupted. So in tmux the wake is typed into an empty prompt, if no terminal shows the pane or
// nothing else will do.

const PROMPT = "› "
/** A prompt that is sent now would join the running turn, and end it if it finds no mail. */
const AT_WORK = /esc to interrupt\)/
/** The field of a question looks like the prompt, but has these below it. */
const DIALOG_KEYS = /to submit|esc to (interrupt|cancel)/
const DIM = "\u001b[2m"
const PANE_FACTS = "#{pane_tty} #{window_active_clients} #{pane_in_mode} #{cursor_flag} #{cursor_y}"

/** A busy Codex may take this long to show the keys that it was sent. */
const SHOWN_WITHIN = 5 * SECOND

interface Prompt {
  /** Null while Codex is at work, or keys would go elsewhere. */
  draft: string | null
  /** A terminal shows the pane, so a person may begin to type at any moment. */
  isWatched: boolean
}

export async function wakeCodex(window: OpenWindow, text: string, home: string): Promise<void> {
  const { nativeId, env, process } = window
  const hasNoDaemon = process && processInfo(process.pid)?.argv.includes("--no-daemon")
  const prompt = hasNoDaemon ? await promptOf(window) : null
  if (isFree(prompt) && !prompt?.isWatched) return typeWake(window, text, prompt)
  try {
    await runProgram("codex", ["queue", "--thread", nativeId ?? "", "--message", text], env)
  } catch (cause) {
    if (!errorMessage(cause).includes("no rollout found")) throw cause
    const latest = await promptOf(window)
    if (isFree(latest)) return typeWake(window, text, latest)
    throw new Error("with no daemon, Codex can be woken before its first prompt only at an empty prompt in tmux")
  }
  await startQueuedWake(home, nativeId ?? "").catch(() => {})
}

/** Whether the window is in tmux, and no wake may be typed there now. */
export async function isPromptInUse(window: OpenWindow): Promise<boolean> {
  const prompt = await promptOf(window)
  return prompt !== null && !isFree(prompt)
}

/** A try that was broken off leaves its wake in the prompt, which must not pass for a person's draft. */
function isFree(prompt: Prompt | null): boolean {
  return prompt?.draft === "" || isWakeText(prompt?.draft)
}

function typeWake(window: OpenWindow, text: string, prompt: Prompt | null): Promise<void> {
  if (prompt?.draft) return pressEnter(window)
  return typePrompt(window, text, async () => {
    for (const giveUpAt = Date.now() + SHOWN_WITHIN; ; await delay(100)) {
      const draft = (await promptOf(window))?.draft ?? null
      const isCatchingUp = draft !== null && draft !== text && text.startsWith(draft)
      if (!isCatchingUp || Date.now() > giveUpAt) return draft
    }
  })
}

/** Null unless the window is what reads the keys of a tmux pane. */
async function promptOf(window: OpenWindow): Promise<Prompt | null> {
  const { TMUX, TMUX_PANE } = window.env
  if (!TMUX || !TMUX_PANE || !window.process) return null
  const capture = ["capture-pane", "-p", "-e", "-t", TMUX_PANE]
  const shown = await tmux(window, "display-message", "-p", PANE_FACTS, ";", ...capture).catch(() => "")
  const [facts = "", ...screen] = shown.split("\n")
  const [terminal = "", ...numbers] = facts.split(" ")
  // The variables may only be inherited, and a Codex that has ended or is suspended leaves the pane to a shell.
  if (!isInForegroundOf(window.process, terminal)) return null

  const [viewers, inMode, hasCursor, row = 0] = numbers.map(Number)
  const plain = screen.map(withoutEscapeCodes)
  const isBusy = AT_WORK.test(plain.join("\n")) || DIALOG_KEYS.test(plain.slice(row + 1).join("\n"))
  // A list of choices has the same mark as the prompt, but hides the cursor.
  const draft = hasCursor && !inMode && !isBusy ? draftAbove(screen.slice(0, row + 1)) : null
  return { draft, isWatched: viewers !== 0 }
}

/** The lines end with the cursor's. A draft may wrap, if only by its cursor, and an empty prompt shows a dim hint. */
function draftAbove(styled: string[]): string | null {
  const lines = styled.map(withoutEscapeCodes)
  const first = lines.findLastIndex((line) => line !== "" && !line.startsWith("  "))
  if (!lines[first]?.startsWith(PROMPT)) return null
  const [beforeHint = "", hint] = styled.at(-1)?.split(DIM) ?? []
  if (hint !== undefined && withoutEscapeCodes(beforeHint) === PROMPT) return ""
  const wrapped = lines.slice(first).map((line) => line.slice(PROMPT.length).trimEnd())
  return wrapped.join(" ").trimEnd() || null
}
