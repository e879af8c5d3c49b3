import { execFile } from "node:child_process"
import type { Message } from "../../contract/message.js"
import { MINUTE } from "../../core/duration.js"
import { listed, oneLine } from "../../core/text.js"
import { findOnPath } from "../../core/user-paths.js"
import { printStderr } from "../helpers/terminal.js"

const LONGEST_SPOKEN = 1000

/** How to hand text to one of the system's programs so that it stays text. Other users can read arguments. */
type Ways = Record<string, (text: string, from: string) => { args: string[]; input?: string }>

// Between double brackets, these voices take commands and phonemes.
const plainSpeech = (text: string) => text.replace(/[[\]]/g, " ")

const asAppleScript = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`

const VOICES: Ways = {
  ...(process.platform === "darwin" && { say: (text: string) => ({ args: [], input: plainSpeech(text) }) }),
  // It takes a line that begins with !-! for a command.
  "spd-say": (text) => ({ args: ["--wait", "--pipe-mode"], input: ` ${plainSpeech(text)}\n` }),
  "espeak-ng": (text) => ({ args: ["--stdin"], input: plainSpeech(text) }),
  espeak: (text) => ({ args: ["--stdin"], input: plainSpeech(text) }),
}

const NOTIFIERS: Ways = {
  osascript: (text, from) => ({
    args: [],
    input: `display notification ${asAppleScript(text)} with title ${asAppleScript(from)}\n`,
  }),
  // It reads markup and backslash escapes in the body, and takes that only as an argument.
  "notify-send": (text, from) => {
    const body = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\\", "\\\\")
    return { args: ["--app-name=earshot", "--", from, body] }
  },
}

/** Never waits and never fails: what is said has been printed already. */
export function announcer({ speak, notify }: { speak?: boolean; notify?: boolean }): (said: Message) => void {
  const channels = [speak && channel(VOICES, "speak"), notify && channel(NOTIFIERS, "notify")]
  return (said) => {
    for (const announce of channels) if (announce) announce(said)
  }
}

/** One at a time, so that two agents don't talk over each other. */
function channel(ways: Ways, option: string): ((said: Message) => void) | null {
  const [program, way] = Object.entries(ways).find(([name]) => findOnPath(name, process.env)) ?? []
  if (!program || !way) {
    printStderr(`warning: --${option} needs ${listed(Object.keys(ways), "or")} on your PATH, so it does nothing.`)
    return null
  }
  let lastInLine = Promise.resolve()
  let hasWarned = false
  const run = ({ text, from }: Message) =>
    new Promise<void>((resolve) => {
      const { args, input } = way(oneLine(text, LONGEST_SPOKEN), from)
      const { stdin } = execFile(program, args, { timeout: 2 * MINUTE }, (error, _, stderr) => {
        if (error && !hasWarned)
          printStderr(`warning: ${program} failed: ${oneLine(stderr || `status ${error.code}`, 200)}`)
        hasWarned ||= error !== null
        resolve()
      })
      stdin?.on("error", () => {}).end(input)
    })
  return (said) => {
    lastInLine = lastInLine.then(() => run(said))
  }
}
