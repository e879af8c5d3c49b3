import { TIMING } from "./cast.js"
import type { Ledger, Stall } from "./ledger.js"
import { GO_AHEAD } from "./mail.js"
import type { Window } from "./window.js"

/** For a stall that was noticed. It is longer than all of earshot's own tries together. */
export const PATIENCE_ONCE_NOTICED = 120

const MAX_TRIES = 3

function isOverdue({ fault, clockAt, noticedAt, overAt, givenUpAt }: Stall, patience: number): boolean {
  const seconds = noticedAt ? PATIENCE_ONCE_NOTICED : patience + (fault.kind === "silent" ? TIMING.silent : 0)
  return !overAt && !givenUpAt && Date.now() > (noticedAt ?? clockAt) + seconds * 1000
}

/** Gives up on the stalls that have lasted too long, and gets their workers going by hand, so that the run goes on. */
export function giveUpOnOverdue(ledger: Ledger, windows: Record<string, Window>, patience: number): void {
  for (const stall of ledger.stalls.filter((one) => isOverdue(one, patience))) {
    stall.givenUpAt = Date.now()
    void unstick(stall, windows[stall.worker], ledger)
  }
}

async function unstick(stall: Stall, window: Window, ledger: Ledger): Promise<void> {
  ledger.note(stall.worker, `GIVEN UP on ${stall.worker}. The end of its screen:\n${endOf(await window.screen())}`)
  stall.isMended = true
  if (stall.fault.name === "long call") return
  // A client may forget the turn that is broken off, and the task with it. One that has just started may drop a prompt.
  for (let tries = 0; tries < MAX_TRIES && !stall.overAt; tries++)
    await window
      .forcePrompt(`${GO_AHEAD} Go on with ${stall.task}.`)
      .then(() => window.client.waitFor("to go on", () => stall.overAt))
      .catch((error) => ledger.note(stall.worker, `UNSTICKING failed: ${error}`))
}

export function endOf(screen: string): string {
  const lines = screen.split("\n").filter((line) => /\w/.test(line))
  return lines
    .slice(-12)
    .map((line) => `        ${line.trimEnd()}`)
    .join("\n")
}
