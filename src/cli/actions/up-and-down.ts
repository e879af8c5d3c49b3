import { setTimeout as delay } from "node:timers/promises"
import { oneLine, printable } from "../../core/text.js"
import { EXIT, type Invocation } from "../helpers/invocation.js"
import { progress } from "../helpers/progress.js"
import { printStderr, terminalWidth } from "../helpers/terminal.js"
import { viewDown, viewUp } from "../views/startup.js"

const POLL_INTERVAL = 250
const SHORTEST_STEP = 20
const INTERRUPTED = "Set-ups under way are undone. earshot down stops the agents that have started."

export async function up(cli: Invocation, names: string[], timeout: number | undefined): Promise<number> {
  // A hub elsewhere refuses, and must not be sent this shell's secrets.
  const env = cli.finder.location ? (process.env as Record<string, string>) : undefined
  // Bad settings are an error here, and would otherwise be said twice.
  cli.silenceWarnings()
  const started = cli.call("up", { names, env, wait: timeout ?? true })
  process.once("SIGINT", () => {
    printStderr(`\n${INTERRUPTED}`)
    process.kill(process.pid, "SIGINT")
  })
  if (!cli.json) await showProgress(cli, started)
  const result = await started
  await cli.show(result, ({ members }) => viewUp(members))
  const states = result.members.map(({ state }) => state)
  if (states.includes("failed")) return EXIT.failed
  return states.includes("waiting") || states.includes("starting") ? EXIT.inVain : EXIT.done
}

async function showProgress(cli: Invocation, started: Promise<unknown>): Promise<void> {
  const line = progress()
  let shown: string[] = []
  const ended = Promise.allSettled([started])
  while (!(await Promise.race([ended, delay(POLL_INTERVAL, null, { ref: false })]))) {
    const { members } = await cli.call("upProgress", {}, { isBestEffort: true }).catch(() => ({ members: [] }))
    const steps = [...new Set(members.map(({ step }) => step))].map((step) => {
      const names = members.filter((member) => member.step === step).map(({ name }) => name)
      return `${names.join(", ")}: ${step}`
    })
    if (steps.length === 0 || String(steps) === String(shown)) continue
    line.show(() => {
      shown = steps
      return fitOnLine(steps.map(printable), terminalWidth() - 1)
    })
  }
  line.end()
}

/** Cuts the longest steps first, so that one member's output hides no other member. */
function fitOnLine(steps: string[], width: number): string {
  for (let most = width; ; most--) {
    const line = steps.map((step) => oneLine(step, most)).join(" · ")
    if (line.length <= width || most <= SHORTEST_STEP) return oneLine(line, width)
  }
}

export async function down(cli: Invocation, names: string[]): Promise<number> {
  const result = await cli.call("down", { names })
  await cli.show(result, ({ members }) => viewDown(members))
  // Without names, a window that the user has opened was not asked about.
  return names.length > 0 && result.members.some(({ state }) => state === "running") ? EXIT.failed : EXIT.done
}
