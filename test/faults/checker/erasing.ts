import { type Call, type Erase, SECRETS, WORDS } from "../history.js"
import { type Case, groupBy } from "./evidence.js"

/** A text that a member wrote, in a message or in one field of a task. */
interface Writing {
  call: Call
  text: string
  message?: string
  task?: string
  field?: "title" | "text" | "why" | "result" | "note"
}

/** An erase removes all that it names, and touches nothing else. */
export function* erasing(run: Case): Iterable<string> {
  const erases = run.callsOf("erase")
  const writings = writingsOf(run)
  yield* messagesSpared(run, erases, writings)
  yield* tasksSpared(run, erases, writings)
  yield* nothingLeft(run, erases, writings)
}

function writingsOf(run: Case): Writing[] {
  const inTasks = run.taskSteps.flatMap((call) =>
    (["title", "text", "why", "result"] as const)
      .filter((field) => call.input[field])
      .map((field) => ({
        call,
        text: call.input[field],
        task: call.task.id,
        field: call.verb === "progress" ? ("note" as const) : field,
      })),
  )
  const inMessages = run.sends.flatMap((call) =>
    call.receipt ? { call, text: call.text, message: call.receipt.id } : [],
  )
  return [...inTasks, ...inMessages]
}

function names({ named }: Erase, { call, message, task }: Writing): boolean {
  return named.member ? named.member === call.member : named.task ? named.task === task : named.message === message
}

/** An erase that failed may have done a part of its work, so it counts here like any other. */
function* messagesSpared(run: Case, erases: Erase[], writings: Writing[]): Iterable<string> {
  const inTasks = writings.filter((writing) => writing.task && erases.some((erase) => names(erase, writing)))
  const touched = new Set(inTasks.map(({ task }) => task))
  // The hub's lines about a review repeat the title of what it reviews.
  for (const { task, input } of run.taskSteps) if (touched.has(input.reviews)) touched.add(task.id)
  const seen = groupBy(run.sightings, ({ id }) => id)

  for (const { id, from, via, task, text, isErased } of run.messages) {
    if (!isErased || erases.some(({ named }) => named.message === id || named.member === from)) continue
    if (via !== "hub" || !touched.has(task)) yield `${from}'s ${id} is erased, but no erase named it`
    else {
      // A line of the hub's may quote several members, and loses only the words that were named.
      const lost = (seen.get(id)?.[0].text.match(WORDS) ?? []).find((word) => !text.includes(word))
      if (lost) yield `the hub's line ${id} has lost the word ${lost}, which no erase named`
    }
  }
}

function* tasksSpared(run: Case, erases: Erase[], writings: Writing[]): Iterable<string> {
  const tasks = new Map(run.records.tasks.map(({ number, details }) => [`t${number}`, JSON.parse(details)]))
  const notes = new Set(run.records.notes.map(({ task, text }) => `t${task} ${JSON.parse(text)}`))
  // A reason goes when its task is unblocked, and an edit replaces the text.
  const lasting = writings.filter(({ task, field }) => task && field !== "why")
  const places = groupBy(lasting, ({ task, field, text }) => `${task} ${field === "note" ? text : field}`)
  for (const [place, versions] of places) {
    const writing = versions.at(-1)
    const { call, task, field, text } = writing
    const isIntact = field === "note" ? notes.has(place) : tasks.get(task)?.[field] === text
    if (!isIntact && !erases.some((erase) => names(erase, writing)))
      yield `${call.member}'s ${field} in ${task} is gone, but no erase named it`
  }
}

function* nothingLeft(run: Case, erases: Erase[], writings: Writing[]): Iterable<string> {
  const done = erases.filter(({ erased }) => erased)
  const traces = groupBy(run.records.traces, ({ word }) => word)
  const shown = groupBy(
    run.calls.flatMap((call) => {
      const messages = (call.op === "peek" && call.saw) || (call.op === "take" && call.got) || []
      return messages.flatMap(({ text }) => text?.match(SECRETS) ?? []).map((word) => ({ call, word }))
    }),
    ({ word }) => word,
  )

  for (const writing of writings) {
    const [word] = writing.text.match(SECRETS) ?? []
    const erase = word && done.find((one) => one.began > writing.call.ended && names(one, writing))
    if (!erase) continue
    const what = `${writing.call.member}'s ${writing.message ?? `${writing.field} in ${writing.task}`}`
    const places = traces.get(word)?.map(({ place }) => place)
    if (places) yield `${what} was erased, but its words are still in ${places.join(" and ")}`
    for (const { call } of shown.get(word) ?? [])
      if (call.began > erase.ended) yield `${what} was erased, and then shown to ${call.member}`
  }
}
