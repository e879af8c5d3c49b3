import { execFile } from "node:child_process"
import type { Message } from "../../contract/message.js"
import { MINUTE } from "../../core/duration.js"
import { isMacos } from "../../core/system/platform.js"
import { listed, oneLine } from "../../core/text.js"
import { findOnPath } from "../../core/user-paths.js"
import { printStderr } from "../helpers/terminal.js"

const MAX_SPOKEN_LENGTH = 1000

/** For each program, how to pass text so that it stays text. Other users can read arguments, so input is preferred. */
type Programs = Record<string, (text: string, from: string) => { args: string[]; input?: string }>

// Between double brackets, these voices take commands and phonemes.
const plainSpeech = (text: string) => text.replace(/[[\]]/g, " ")

const asAppleScript = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`

const VOICES: Programs = {
  ...(isMacos() && { say: (text: string) => ({ args: [], input: plainSpeech(text) }) }),
  // spd-say takes a line that begins with !-! for a command, hence the leading space.
  "spd-say": (text) => ({ args: ["--wait", "--pipe-mode"], input: ` ${plainSpeech(text)}\n` }),
  "espeak-ng": (text) => ({ args: ["--stdin"], input: plainSpeech(text) }),
  espeak: (text) => ({ args: ["--stdin"], input: plainSpeech(text) }),
}

const NOTIFIERS: Programs = {
  osascript: (text, from) => ({
    args: [],
    input: `display notification ${asAppleScript(text)} with title ${asAppleScript(from)}\n`,
  }),
  // notify-send takes the body only as an argument, and reads markup and backslash escapes in it.
  "notify-send": (text, from) => {
    const body = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\\", "\\\\")
    return { args: ["--app-name=earshot", "--", from, body] }
  },
}

/** Speaks a message or shows it as a notification. Never waits or fails, since the message is printed too. */
export function announcer({ speak, notify }: { speak?: boolean; notify?: boolean }): (said: Message) => void {
  const channels = [speak && channel(VOICES, "speak"), notify && channel(NOTIFIERS, "notify")]
  return (said) => {
    for (const announce of channels) if (announce) announce(said)
  }
}

/**
 * Runs the first of the programs that is installed, for one message at a time, so that agents don't talk over each
 * other.
 */
function channel(programs: Programs, option: string): ((said: Message) => void) | null {
  const [program, invocationFor] = Object.entries(programs).find(([name]) => findOnPath(name, process.env)) ?? []
  if (!program || !invocationFor) {
    printStderr(`warning: --${option} needs ${listed(Object.keys(programs), "or")} on your PATH, so it does nothing.`)
    return null
  }
  let queue = Promise.resolve()
  let hasWarned = false
  const run = ({ text, from }: Message) =>
    new Promise<void>((resolve) => {
      const { args, input } = invocationFor(oneLine(text, MAX_SPOKEN_LENGTH), from)
      const { stdin } = execFile(program, args, { timeout: 2 * MINUTE }, (error, _, stderr) => {
        if (error && !hasWarned)
          printStderr(`warning: ${program} failed: ${oneLine(stderr || `status ${error.code}`, 200)}`)
        hasWarned ||= error !== null
        resolve()
      })
      stdin?.on("error", () => {}).end(input)
    })
  return (said) => {
    queue = queue.then(() => run(said))
  }
}
