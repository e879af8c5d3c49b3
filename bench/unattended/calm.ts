import { CAST, LEAD } from "./cast.js"
import { type Mail, mailIn, REMINDER } from "./mail.js"
import type { Run } from "./run.js"

// What a run with no stalls cost beyond the work itself. Each finding has its size, and the words that show it.

export interface Finding {
  amount: number
  text: string
}

/** The mail that the work consists of: assignments, and verdicts. */
function isWork({ from, text }: Mail): boolean {
  return from !== "earshot" || /(^|\. Last, )\w+'s verdict: /.test(text)
}

/** What differs between two runs for other reasons than stalls. */
const BY_CHANCE = [
  // The last line of an assignment, which an older build lacks.
  /\| Start with .*/g,
  // Who has joined so far, and which files their clients have.
  /Teammates: .*|.*[├└]─.*/g,
  // How a client wraps a request, a tool's result or a hook's text.
  /x-anthropic-billing-header.*|Output: \(empty\)|Stop hook feedback:|.*(?=earshot mail\. )|<\/?[\w-]+>/g,
  // Gemini CLI leaves these out if the server starts late. The other clients' copies are compared.
  /The following are instructions provided by the tool server.*?end of server instructions\]---/gs,
]

const bytesOf = (text: string) => Buffer.byteLength(text)

const exchangesOf = ({ witness }: Run) =>
  Object.entries(witness.exchanges).flatMap(([name, all]) => all.map((one) => ({ name, ...one })))

/** Any stall in the log, and any item on the needs-you list. */
export function falseAlarms({ witness }: Run): Finding[] {
  const stalls = witness.events.filter(({ type }) => type === "stall.began").map(({ data }) => JSON.stringify(data))
  return [...stalls, ...witness.items.map(({ summary }) => summary)].map((text) => ({ amount: 1, text }))
}

/** Each time that a model was called again after it had stopped, with no work in the request. */
export function extraWakes(run: Run, baseline?: Run): Finding[] {
  const inVain = exchangesOf(run)
    .filter(({ isAfterStop, latest }) => isAfterStop && !mailIn(latest).some(isWork))
    .map(({ name, latest }) => ({ amount: 1, text: `${name} was woken for: ${latest.slice(-300)}` }))
  const more = baseline ? wakingMail(run) - wakingMail(baseline) : 0
  return [
    ...inVain,
    ...(more > 0 ? [{ amount: more, text: `${more} more messages may wake than in the baseline` }] : []),
  ]
}

/** Whether such a message starts a turn or joins one is a matter of timing, so they are what is compared. */
export function wakingMail({ witness }: Run): number {
  const sent = witness.events.filter(({ type }) => type === "message.sent")
  return sent.flatMap(({ data }) => data.deliveries as { mode: string }[]).filter(({ mode }) => mode === "wake").length
}

/** Reminders and notices that aren't the work, and whatever else has grown since the baseline. */
export function extraBytes(run: Run, baseline?: Run): Finding[] {
  const forStalls = exchangesOf(run).flatMap(({ name, latest }) => {
    const notices = mailIn(latest).filter((mail) => !isWork(mail))
    const texts = [...notices.map(({ text }) => text), ...latest.split("\n").filter((line) => REMINDER.test(line))]
    return [...new Set(texts)].map((text) => ({ amount: bytesOf(text), text: `${name} read: ${text}` }))
  })
  if (!baseline) return forStalls
  const grown = Object.keys(CAST).flatMap((name) => [
    growthOfText(name, run, baseline),
    // The lead has tools for stalled workers, which the report gives apart.
    { amount: name === LEAD ? 0 : growthOfTools(name, run, baseline), text: `${name}'s list of tools is longer` },
  ])
  return [...forStalls, ...grown.filter(({ amount }) => amount > 0)]
}

export function growthOfTools(name: string, ...runs: [Run, Run]): number {
  const [now, before] = runs.map(({ lastRequests }) => bytesOf(JSON.stringify(lastRequests[name]?.body.tools ?? [])))
  return now - before
}

/** Compares the distinct lines of the member's whole conversation, since their order and number depend on timing. */
function growthOfText(name: string, ...runs: [Run, Run]): Finding {
  const [now, before] = runs.map((run) => distinctLines(name, run))
  const added = [...now].filter((line) => !before.has(line))
  const dropped = [...before].filter((line) => !now.has(line))
  const lines = [...added.map((line) => `+ ${line}`), ...dropped.map((line) => `- ${line}`)]
  return {
    amount: bytesOf(added.join("")) - bytesOf(dropped.join("")),
    text: `${name}'s context:\n${lines.join("\n")}`,
  }
}

function distinctLines(name: string, { lastRequests, root, witness }: Run): Set<string> {
  const ids = new RegExp(witness.events.flatMap(({ message }) => message ?? []).join("|"), "g")
  const text = BY_CHANCE.reduce((rest, pattern) => rest.replace(pattern, ""), lastRequests[name]?.text ?? "")
    .replaceAll(root.slice(-6), "")
    .replace(ids, "ID")
    .replace(/(wake|Chunk ID:) \w+/g, "$1")
    .replace(/\b[\da-f]{7,}\b|\d+(\.\d+)?/g, "N")
    .replace(/N m?s ago|just now/g, "AGE")
  return new Set(text.split("\n"))
}
