import type { Reply, Script } from "../../test/clients/harness/model/script.js"
import type { Errand } from "./colleague.js"
import type { Fault, Scene } from "./faults.js"
import type { Ledger, Stall } from "./ledger.js"
import type { Strike } from "./plan.js"

// A worker claims its task, makes its parts with one shell command each, and reports it done. It works out its next
// step from the request alone, so it goes on only if its conversation, or earshot, tells it what it was doing.

const MENTION = /Task (t\d+) is yours|Your tasks: (t\d+)|Go on with (t\d+)|Nudge Rule: (t\d+)|(t\d+) is still active/g

interface Step {
  id: string
  key: string
  isClaim?: boolean
  reply: Reply
}

function nextStep(context: string, parts: number): Step | undefined {
  const id = [...context.matchAll(MENTION)].at(-1)?.slice(1).find(Boolean)
  if (!id || new RegExp(`\\b${id} is (already )?done`).test(context)) return undefined
  if (!new RegExp(`\\b${id} is (still )?active|\\b${id} "[^"]*" \\(active\\)`).test(context))
    return { id, key: `claim ${id}`, isClaim: true, reply: { mcp: "task", args: { action: "claim", id } } }
  for (let part = 1; part <= parts; part++) {
    const key = `made part ${part} of ${id}.`
    if (!context.includes(key)) return { id, key, reply: { shell: `printf 'made part %s of ${id}.\\n' ${part}` } }
  }
  return { id, key: `finish ${id}`, reply: { mcp: "task", args: { action: "done", id, text: "The field is there." } } }
}

/** `strikes` are the faults that await this worker, in order. */
export function worker(scene: Omit<Scene, "stall">, ledger: Ledger, parts: number, strikes: Strike[]): Script {
  const begun = new Set<string>()
  let stepsTaken = 0
  let current: { stall: Stall; errand: Errand } | undefined

  function dueFault(isClaim = false): Fault | undefined {
    // An outage doesn't wait for a worker's turn to have it.
    const outage = strikes.findIndex(({ fault }) => fault.isShared && Date.now() < scene.api.downUntil)
    const [next] = strikes
    if (!next || (outage < 0 && (next.step > stepsTaken || (isClaim && !next.fault.mayHitFirstRequest))))
      return undefined
    if (outage > 0) [next.fault, strikes[outage].fault] = [strikes[outage].fault, next.fault]
    return strikes.shift()?.fault
  }

  return (request) => {
    const step = nextStep(request.text, parts)
    const isNew = step && !begun.has(step.key)
    const fault = isNew && !current && dueFault(step.isClaim)
    if (fault) {
      const stall = ledger.open(scene.name, fault, step.id)
      current = { stall, errand: fault.play({ ...scene, stall }, request) }
    }
    const stalled = current?.errand.next(request).value
    if (stalled) return stalled
    if (!step) return { say: "I have nothing to do." }

    if (current) ledger.close(current.stall)
    current = undefined
    begun.add(step.key)
    if (isNew && !step.isClaim) stepsTaken++
    return step.reply
  }
}
