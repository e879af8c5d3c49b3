import { execFile } from "node:child_process"
import { setTimeout as delay } from "node:timers/promises"

// For a plugin that runs inside a client, and passes its events to `earshot hook`. plugin-text.ts fills these in.
export const CLIENT = ""
export const COMMAND = ["earshot"]
const SHORTCUT = []

const PAUSE_WITHOUT_HUB = 30_000

/** `variables` are added to the client's own. An input's `event` is earshot's name for it, such as "tool". */
export function hookRunner(cwd, variables) {
  /** Resolves to what the hook printed. Never fails: with no hub, the client just goes on. */
  function run(input, signal, flags = []) {
    const [program, ...args] = [...(input.event === "tool" ? SHORTCUT : []), ...COMMAND, "hook", CLIENT, ...flags]
    const options = { cwd, env: { ...process.env, ...variables }, maxBuffer: Infinity, windowsHide: true, signal }
    const output = new Promise((resolve) => {
      const { stdin } = execFile(program, args, options, (_, stdout) => resolve(stdout))
      stdin.on("error", () => {}).end(JSON.stringify({ cwd, ...input }))
    })
    return output.then(JSON.parse).catch(() => ({}))
  }

  let lastInLine = Promise.resolve()

  return {
    run,

    /** Like `run`, after all that was told before, since the hub must hear events in order. */
    tell(input) {
      lastInLine = lastInLine.then(() => run(input))
      return lastInLine
    },

    /** Resolves once the hub has heard all that was told so far. */
    caughtUp: () => lastInLine,

    /** Calls `wake` with the hook's answer whenever a wake is due, until `signal` aborts. Its `pointer` is the text. */
    async listen(wake, signal, describe = () => ({})) {
      while (!signal.aborted) {
        const answer = await run({ ...describe(), event: "listen" }, signal)
        // The hub tries again after a wake that starts no turn.
        if (answer.pointer) await wake(answer).catch(() => {})
        else await delay(PAUSE_WITHOUT_HUB, undefined, { ref: false })
      }
    },
  }
}
