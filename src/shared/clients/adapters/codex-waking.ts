import { setTimeout as delay } from "node:timers/promises"
import type { OpenWindow } from "../../../contract/session.js"
import { SECOND } from "../../../core/duration.js"
import { errorMessage } from "../../../core/errors.js"
import { withoutEscapeCodes } from "../../../core/escape-codes.js"
import { processInfo } from "../../../core/processes.js"
import { startQueuedWake } from "./codex-daemon.js"
import { tmux, typePrompt } from "./common/tmux-pane.js"
import { runProgram } from "./common/windows.js"

// Codex is woken by `codex queue`. With no daemon, that takes seconds, and reaches no conversation that has yet to have
// a prompt or was interrupted. So in tmux the wake is typed into an empty prompt, if nobody is attached or nothing else
// will do.

const PROMPT = "› "
/** A prompt that is sent now would join the running turn, and end it if it finds no mail. */
const AT_WORK = /esc to interrupt\)/
const DIM = "\u001b[2m"

/** A busy Codex may take this long to show the keys that it was sent. */
const SHOWN_WITHIN = 5 * SECOND

export async function wakeCodex(window: OpenWindow, text: string, home: string): Promise<void> {
  const { nativeId, env, process } = window
  const hasNoDaemon = process && processInfo(process.pid)?.argv.includes("--no-daemon")
  const prompt = hasNoDaemon ? await promptOf(window) : null
  if (prompt?.draft === "" && !prompt.isAttached) return typeWake(window, text)
  try {
    await runProgram("codex", ["queue", "--thread", nativeId ?? "", "--message", text], env)
  } catch (cause) {
    if (!errorMessage(cause).includes("no rollout found")) throw cause
    if ((await promptOf(window))?.draft === "") return typeWake(window, text)
    throw new Error("with no daemon, Codex can be woken before its first prompt only in tmux")
  }
  await startQueuedWake(home, nativeId ?? "").catch(() => {})
}

function typeWake(window: OpenWindow, text: string): Promise<void> {
  return typePrompt(window, text, async () => {
    for (const giveUpAt = Date.now() + SHOWN_WITHIN; ; await delay(100)) {
      const draft = (await promptOf(window))?.draft ?? null
      const isCatchingUp = draft !== null && draft !== text && text.startsWith(draft)
      if (!isCatchingUp || Date.now() > giveUpAt) return draft
    }
  })
}

/** What the window's prompt holds, which is null while it is at work or keys would go elsewhere. Null for a window outside tmux. */
export async function promptOf(window: OpenWindow): Promise<{ draft: string | null; isAttached: boolean } | null> {
  if (!window.env.TMUX || !window.env.TMUX_PANE) return null
  const shown = await Promise.all([
    tmux(window, "display-message", "-p", "#{session_attached} #{pane_in_mode} #{cursor_flag} #{cursor_y}"),
    tmux(window, "capture-pane", "-p", "-e"),
  ]).catch(() => null)
  if (!shown) return null
  const [attached, inMode, hasCursor, row = 0] = shown[0].split(" ").map(Number)
  // A dialog has the same mark as the prompt, but hides the cursor.
  const draft =
    hasCursor && !inMode && !AT_WORK.test(withoutEscapeCodes(shown[1]))
      ? draftAbove(shown[1].split("\n").slice(0, row + 1))
      : null
  return { draft, isAttached: attached !== 0 }
}

/** The lines end with the cursor's. A draft may wrap, and an empty prompt shows a dim hint. */
function draftAbove(styled: string[]): string | null {
  const lines = styled.map(withoutEscapeCodes)
  const first = lines.findLastIndex((line) => !line.startsWith("  "))
  if (!lines[first]?.startsWith(PROMPT)) return null
  const [beforeHint = ""] = styled.at(-1)?.split(DIM) ?? []
  if (withoutEscapeCodes(beforeHint) === PROMPT) return ""
  const wrapped = lines.slice(first).map((line) => line.slice(PROMPT.length).trimEnd())
  return wrapped.join(" ")
}
