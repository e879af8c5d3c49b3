import { type Call, type Erase, SECRET_WORDS, UNIQUE_WORDS } from "../history.js"
import { groupBy, type IndexedRun } from "./evidence.js"

/** A text that a member wrote, in a message or in one field of a task. */
interface AuthoredText {
  call: Call
  text: string
  message?: string
  task?: string
  field?: "title" | "text" | "why" | "result" | "note"
}

/** An erase removes all that it names, and touches nothing else. */
export function* erasing(run: IndexedRun): Iterable<string> {
  const erases = run.callsOf("erase")
  const authoredTexts = authoredTextsOf(run)
  yield* otherMessagesIntact(run, erases, authoredTexts)
  yield* otherTasksIntact(run, erases, authoredTexts)
  yield* erasedWordsAreGone(run, erases, authoredTexts)
}

function authoredTextsOf(run: IndexedRun): AuthoredText[] {
  const inTasks = run.acceptedTaskCalls.flatMap((call) =>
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

function covers({ named }: Erase, { call, message, task }: AuthoredText): boolean {
  return named.member ? named.member === call.member : named.task ? named.task === task : named.message === message
}

/** A failed erase may have done part of its work, so it counts here like a successful one. */
function* otherMessagesIntact(run: IndexedRun, erases: Erase[], authoredTexts: AuthoredText[]): Iterable<string> {
  const inTasks = authoredTexts.filter((authored) => authored.task && erases.some((erase) => covers(erase, authored)))
  const touched = new Set(inTasks.map(({ task }) => task))
  // System messages about a review quote the title of the reviewed task.
  for (const { task, input } of run.acceptedTaskCalls) if (touched.has(input.reviews)) touched.add(task.id)
  const seen = groupBy(run.observations, ({ id }) => id)

  for (const { id, from, via, task, text, isErased } of run.messages) {
    if (!isErased || erases.some(({ named }) => named.message === id || named.member === from)) continue
    if (via !== "hub" || !touched.has(task)) yield `${from}'s ${id} is erased, but no erase named it`
    else {
      // A system message may quote several members, and must lose only the words that an erase named.
      const lost = (seen.get(id)?.[0].text.match(UNIQUE_WORDS) ?? []).find((word) => !text.includes(word))
      if (lost) yield `the hub's line ${id} has lost the word ${lost}, which no erase named`
    }
  }
}

function* otherTasksIntact(run: IndexedRun, erases: Erase[], authoredTexts: AuthoredText[]): Iterable<string> {
  const tasks = new Map(run.records.tasks.map(({ number, details }) => [`t${number}`, JSON.parse(details)]))
  const notes = new Set(run.records.notes.map(({ task, text }) => `t${task} ${JSON.parse(text)}`))
  // Unblocking a task removes its reason, and an edit replaces its text, so only the last version must survive.
  const lasting = authoredTexts.filter(({ task, field }) => task && field !== "why")
  const places = groupBy(lasting, ({ task, field, text }) => `${task} ${field === "note" ? text : field}`)
  for (const [place, versions] of places) {
    const authored = versions.at(-1)
    const { call, task, field, text } = authored
    const isIntact = field === "note" ? notes.has(place) : tasks.get(task)?.[field] === text
    if (!isIntact && !erases.some((erase) => covers(erase, authored)))
      yield `${call.member}'s ${field} in ${task} is gone, but no erase named it`
  }
}

function* erasedWordsAreGone(run: IndexedRun, erases: Erase[], authoredTexts: AuthoredText[]): Iterable<string> {
  const done = erases.filter(({ erased }) => erased)
  const traces = groupBy(run.records.traces, ({ word }) => word)
  // The SDK's `inbox()` takes a page and yields its messages later, so what counts is when the hub handed each over.
  const handedOverAt = new Map(
    run.eventsOf("message.delivered").map(({ at, message, data }) => [`${message.id} ${data.to} ${data.attempt}`, at]),
  )
  const shown = groupBy(
    run.calls.flatMap((call) => {
      const messages = (call.op === "peek" && call.saw) || (call.op === "take" && call.got) || []
      return messages.flatMap(({ id, text, attempt }) => {
        const fromPage =
          call.op === "take" && call.how === "wait" && handedOverAt.get(`${id} ${call.member} ${attempt}`)
        return (text?.match(SECRET_WORDS) ?? []).map((word) => ({ call, word, at: fromPage || call.began }))
      })
    }),
    ({ word }) => word,
  )

  for (const authored of authoredTexts) {
    const [word] = authored.text.match(SECRET_WORDS) ?? []
    const erase = word && done.find((call) => call.began > authored.call.ended && covers(call, authored))
    if (!erase) continue
    const what = `${authored.call.member}'s ${authored.message ?? `${authored.field} in ${authored.task}`}`
    const places = traces.get(word)?.map(({ place }) => place)
    if (places) yield `${what} was erased, but its words are still in ${places.join(" and ")}`
    for (const { call, at } of shown.get(word) ?? [])
      if (at > erase.ended) yield `${what} was erased, and then shown to ${call.member}`
  }
}
