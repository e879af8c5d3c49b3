import { INVARIANTS, type Violation } from "./checker/check.js"
import { type Evidence, groupBy } from "./checker/evidence.js"
import { isInDoubt, type TaskCall } from "./history.js"

export type Stats = Record<string, number>

export const STALL_CAUSES = ["stopped", "rate_limit", "api_error", "ended", "dialog", "silent", "deadlock"]

/** Counts what a run has exercised. */
export function statsOf({ plan, calls, records }: Evidence): Stats {
  const count = <Item>(items: Item[], test: (item: Item) => unknown) => items.filter(test).length
  const events = (type: string, part = "") =>
    count(records.events, (event) => event.type === type && event.data.includes(part))
  const own = new Set(records.messages.filter(({ via }) => via !== "hub").map(({ seq }) => seq))
  const requests = (state: string) => count(records.requests, (row) => row.state === state && own.has(row.message))
  const posts = records.messages.filter(({ room }) => room !== null)
  const ruled = (effect: string) => {
    const word = plan.rules?.find((rule) => effect in rule).word
    return word ? count(calls, (call) => call.op === "send" && call.receipt && call.text.includes(word)) : 0
  }
  const steps = (verb: string, test: (call: TaskCall) => unknown) =>
    new Set(calls.flatMap((call) => (call.op === "task" && call.verb === verb && test(call) ? call.key : []))).size
  const erases = (what: string) => count(calls, (call) => call.op === "erase" && call.erased && what in call.named)
  return {
    calls: calls.length,
    "  refused for a full disk": count(calls, ({ error }) => error?.code === "disk_full"),
    "  given up in doubt": count(calls, (call) => isInDoubt(call) && call.error?.code !== "aborted"),
    "messages from members": own.size,
    "  whose first receipt was lost": count(
      calls,
      (call) => call.op === "send" && !call.key && call.receipt?.duplicate,
    ),
    "notices from the hub": records.messages.length - own.size,
    handovers: events("message.delivered"),
    "  whose lease ran out": events("message.returned", "lease_over"),
    "  that were given back": events("message.returned", "released") + events("message.returned", "failed"),
    "  whose turn died": events("message.returned", "turn_died"),
    "  set aside and escalated": events("message.set_aside"),
    "requests answered": requests("answered"),
    "requests withdrawn": requests("withdrawn"),
    "requests timed out and escalated": requests("timed_out"),
    "tries to see others' mail": count(calls, ({ op }) => op === "peek"),
    "room posts": posts.length,
    "  that the router gave to someone": new Set(records.events.flatMap(routedPost)).size,
    "  that were withdrawn": count(posts, ({ withdrawn, salt }) => withdrawn && salt),
    "messages that a rule copies": ruled("copy"),
    "messages that a rule raises": ruled("priority"),
    "messages that a rule denied": count(calls, ({ error }) => error?.code === "denied"),
    tasks: records.tasks.length,
    "  claims refused": steps("claim", ({ error }) => error?.code === "conflict"),
    "  given another order": steps("edit", ({ task, input }) => task && input.after),
    "  reassigned": steps("edit", ({ task, input }) => task && input.owner),
    "  cancelled in a chain": steps("cancel", ({ task }) => task),
    "  failed": steps("finish", ({ task, input }) => task && input.failed),
    "  sent back by a review": events("task.finished", "needs_iteration"),
    "erases of a message": erases("message"),
    "erases of a task": erases("task"),
    "erases of a member": erases("member"),
    stalls: events("stall.began"),
    ...Object.fromEntries(STALL_CAUSES.map((cause) => [`  ${cause}`, events("stall.began", `"${cause}"`)])),
    "  put in front of a decider": events("stall.reported"),
    events: records.events.length,
  }
}

function routedPost({ type, message }: { type: string; message: number }): number[] {
  return type === "route.decided" ? [message] : []
}

export function sumStats(all: Stats[]): Stats {
  const total: Stats = {}
  for (const [name, count] of all.flatMap(Object.entries)) total[name] = (total[name] ?? 0) + count
  return total
}

/** Formats a table with a row for each statistic, and a column for each key of `columns`. */
export function formatTable(columns: Record<string, Stats>): string {
  const names = [...new Set(Object.values(columns).flatMap(Object.keys))]
  const line = (name: string, cells: string[]) => name.padEnd(36) + cells.map((cell) => cell.padStart(12)).join("")
  const cellsOf = (name: string) => Object.values(columns).map((stats) => stats[name]?.toLocaleString("en") ?? "")
  return [line("", Object.keys(columns)), ...names.map((name) => line(name, cellsOf(name)))].join("\n")
}

/** Formats a line for each promise, with the first few violations of each broken one. */
export function formatVerdict(violations: Violation[]): string {
  const byPromise = groupBy(violations, ({ promise }) => promise)
  const lines = Object.keys(INVARIANTS).flatMap((promise) => {
    const cases = byPromise.get(promise as Violation["promise"]) ?? []
    const examples = cases.slice(0, 5).map(({ team, what }) => `    ${team ? `${team}: ` : ""}${what}`)
    return [`${promise.padEnd(16)}${cases.length === 0 ? "kept" : `BROKEN (${cases.length})`}`, ...examples]
  })
  return lines.join("\n")
}
