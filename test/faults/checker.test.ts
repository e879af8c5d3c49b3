import { join } from "node:path"
import { beforeAll, describe, expect, test } from "vitest"
import { CHECKOUT } from "../support/cli.js"
import { check, INVARIANTS } from "./checker/check.js"
import { type Evidence, IndexedRun } from "./checker/evidence.js"
import { faultRun, SHORT_RUN_PACE } from "./run.js"
import { LEAVER } from "./workload/scenario-clients.js"
import { PRIVATE_ROOM, SLEEPER } from "./workload/sending.js"
import { RULE_WORDS } from "./workload/texts.js"

// Each test corrupts one detail in the evidence of a real run without faults, and expects the checker to report it.

let realEvidence: Evidence

beforeAll(async () => {
  const options = { database: "sqlite", dist: join(CHECKOUT, "dist"), seed: 1, messages: 500, faults: 0, deck: {} }
  ;[realEvidence] = (await faultRun({ ...options, pace: SHORT_RUN_PACE.sqlite })).evidence
}, 10 * 60_000)

function cloneEvidence() {
  const evidence = JSON.parse(JSON.stringify(realEvidence))
  const { calls, records } = evidence
  const events = (type, id) => records.events.filter((one) => one.type === type && (!id || one.message_id === id))
  const stored = (id) => records.messages.find((row) => row.id === id)
  const sends = calls.filter(({ op, receipt }) => op === "send" && receipt)
  const takes = calls.filter(({ op, got }) => op === "take" && got?.length)
  // A direct message that was sent, delivered and read once each, and has no other events.
  const lifeOf = (id) => records.events.flatMap(({ type, message_id }) => (message_id === id ? type : [])).join(" ")
  const isPlain = ({ kind, key, to, text, receipt }) =>
    kind === "message" &&
    !key &&
    sends.filter((other) => other.text === text).length === 1 &&
    /^a\d/.test(to) &&
    lifeOf(receipt.id) === "message.sent message.delivered message.read"
  const send = sends.find(isPlain)
  const { id } = send.receipt
  const isFromMember = ({ message }) => records.messages.find(({ seq }) => seq === message).via === "api"
  const step = (verb, test = () => true) => calls.find((call) => call.verb === verb && call.task && test(call.input))
  const taskEvents = (type, task) => records.events.filter((one) => one.type === type && one.data.includes(`"${task}"`))
  const task = (id) => records.tasks.find(({ number }) => `t${number}` === id)
  return {
    step,
    taskEvents,
    task,
    editTask(id, changes) {
      task(id).details = JSON.stringify({ ...JSON.parse(task(id).details), ...changes })
    },
    sendWith: (words) => sends.find(({ text }) => text.includes(words)),
    erase: (what) => calls.find(({ op, named, erased }) => op === "erase" && erased && named[what]),
    evidence,
    calls,
    records,
    events,
    stored,
    sends,
    takes,
    send,
    id,
    take: takes.find(({ got }) => got.some((seen) => seen.id === id)),
    request: (state) => records.requests.find((row) => row.state === state && isFromMember(row)),
    remove(rows, matches) {
      rows.splice(0, rows.length, ...rows.filter((row) => !matches(row)))
    },
    rewrite(event, changes) {
      event.data = JSON.stringify({ ...JSON.parse(event.data), ...changes })
    },
  }
}

/** Two messages from one sender that were delivered in the same page. */
function pairInOnePage({ takes, records }) {
  // An answer to an ask, and a post that the router has passed on, may come out of turn.
  const inTurn = new Set(records.messages.filter(({ reply_to, room }) => !reply_to && !room).map(({ id }) => id))
  for (const { got, member } of takes) {
    const pair = got.filter(
      ({ id, from, kind, attempt }) => from === got[0].from && kind === "message" && attempt === 1 && inTurn.has(id),
    )
    if (pair.length > 1) return { got, member, pair }
  }
}

/** The first and the last task of a chain whose middle task was cancelled. */
function aroundCancelled({ calls, step }) {
  for (const { verb, task: middle } of calls) {
    if (verb !== "cancel" || !middle) continue
    const added = calls.find((call) => call.verb === "add" && call.task?.id === middle.id)
    const last = step("add", ({ after }) => after?.includes(middle.id))
    if (added && step("finish", ({ id, failed }) => id === added.input.after[0] && !failed))
      return { first: added.input.after[0], last: last.task.id }
  }
}

/** Moves a task's first claim to just before `event`. */
function claimBefore({ records: { events }, taskEvents }, task, event) {
  const [claim] = events.splice(events.indexOf(taskEvents("task.claimed", task)[0]), 1)
  events.splice(events.indexOf(event), 0, claim)
}

function eraseText(row) {
  Object.assign(row, {
    salt: "",
    content: JSON.stringify({ ...JSON.parse(row.content), text: "(erased)", erased: true }),
  })
}

const secretOf = (text) => text.split(" ").at(-1)

/** By invariant: a part of the violation's text, and a corruption that must cause that violation. */
const CORRUPTIONS = {
  Durable: {
    "has a receipt, but is lost": ({ records, remove, id }) => remove(records.messages, (row) => row.id === id),
    "is not stored as it was sent": ({ stored, id }) => Object.assign(stored(id), { content: '{"text":"other"}' }),
    "was refused with disk_full, but is stored": ({ send }) =>
      Object.assign(send, { receipt: undefined, error: { code: "disk_full" } }),
    "the handover of": ({ records, remove, id }) =>
      remove(records.events, ({ type, message_id }) => type === "message.delivered" && message_id === id),
    "the confirmation of": ({ records, remove }) => remove(records.events, ({ type }) => type === "message.read"),
    "the withdrawal of": ({ records }) => records.messages.map((row) => Object.assign(row, { withdrawn: 0 })),
    "'s cancel of": ({ records, remove }) => remove(records.events, ({ type }) => type === "task.cancelled"),
    "was done, but is not stored so": ({ step, task }) =>
      Object.assign(task(step("finish", ({ failed }) => !failed).task.id), { state: "active" }),
  },
  "At least once": {
    "is read, but no reader confirmed it": ({ calls, remove, id }) =>
      remove(calls, ({ op, ids }) => op === "ack" && ids.includes(id)),
    "was never queued": ({ records, remove, send }) =>
      remove(records.deliveries, ({ message }) => message === send.receipt.event),
    "is still held": ({ records, remove, id }) =>
      remove(records.events, ({ type, message_id }) => type === "message.read" && message_id === id),
    "had two holders": ({ calls, take }) => calls.push({ ...take, reader: "another" }),
    "had attempt 2 after attempt 0": ({ events, rewrite, id }) =>
      rewrite(events("message.delivered", id)[0], { attempt: 2 }),
    "was read, and then came message.delivered": ({ records, events, id }) =>
      records.events.push(events("message.delivered", id)[0]),
    "was taken back before its lease ended": ({ evidence }) => Object.assign(evidence.plan, { lease: 1e9 }),
    "was set aside at failure 1": ({ events, id }) =>
      Object.assign(events("message.read", id)[0], { type: "message.set_aside" }),
    "was set aside, and no human was told": ({ events, id }) =>
      Object.assign(events("message.read", id)[0], { type: "message.set_aside" }),
    "was withdrawn by nobody": ({ events, id }) =>
      Object.assign(events("message.read", id)[0], { type: "message.withdrawn" }),
    "never woke its blocked reader": ({ takes }) => takes.map((take) => Object.assign(take, { how: "read" })),
  },
  "No doubles": {
    "is stored 2 times": ({ records, stored, id }) => records.messages.push({ ...stored(id), id: "again", seq: 1e9 }),
    "was taken for a duplicate because of its text": ({ calls, send }) => calls.push({ ...send }),
    "was accepted with other content": ({ sends }) => sends.map((send) => Object.assign(send, { key: "same" })),
    "gave two results": ({ calls, send }) =>
      calls.push({ ...Object.assign(send, { key: "k" }), receipt: { id: "other", duplicate: true } }),
    "was refused for the same content": ({ calls, send }) =>
      calls.push({ ...Object.assign(send, { key: "k" }), receipt: undefined, error: { code: "key_reused" } }),
    "gave disk_full, and not its first result": ({ calls, send }) =>
      calls.push({
        ...Object.assign(send, { key: "k" }),
        began: send.ended + 1,
        receipt: undefined,
        error: { code: "disk_full" },
      }),
    "took more when it was repeated": ({ takes }) => takes.map((take) => Object.assign(take, { key: "same" })),
    "has 2 events request.timed_out": ({ records, events }) => records.events.push(events("request.timed_out")[0]),
    "took effect 2 times": ({ records, events }) => records.events.push(events("task.progressed")[0]),
    "was added twice": ({ records, step, task }) =>
      records.tasks.push({ ...task(step("add", ({ reviews }) => reviews).task.id), number: 1e6 }),
    "had another result when it was repeated": ({ calls, step }) => {
      const first = step("finish")
      calls.push({ ...first, began: first.ended + 1, task: undefined, error: { code: "withdrawn" } })
    },
  },
  Ordered: {
    "are stored the other way round": ({ calls }) => calls.reverse(),
    "overtook its sender's earlier": (run) => {
      const { member, pair } = pairInOnePage(run)
      const [a, b] = pair.map(({ id }) =>
        run.events("message.delivered", id).find(({ actor_name }) => actor_name === member),
      )
      ;[a.message, b.message] = [b.message, a.message]
    },
    "while another reader held": (run) => {
      const { got, pair } = pairInOnePage(run)
      const take = run.takes.find((one) => one.got === got)
      for (const one of run.takes) one.got = one.got.filter(({ id }) => id !== pair[1].id)
      run.calls.push({ ...take, reader: "another", got: [pair[1]] })
    },
    "which is more urgent or older": ({ records }) =>
      records.messages.map((row) => Object.assign(row, { priority: "low" })),
    "before its sender's earlier": ({ takes }) => takes.map(({ got }) => got.reverse()),
  },
  "Never silent": {
    "is still open after its deadline": ({ request }) => Object.assign(request("timed_out"), { state: "open" }),
    "counts as answered, but has no answer": ({ request }) =>
      Object.assign(request("timed_out"), { state: "answered" }),
    "which was not meant so": ({ sends }) => sends.map((send) => Object.assign(send, { replyTo: undefined })),
    "its asker didn't withdraw it": ({ request }) => Object.assign(request("answered"), { state: "withdrawn" }),
    "was not escalated": ({ records, remove }) => remove(records.messages, ({ kind }) => kind === "escalation"),
    "its asker was not told": ({ records, remove }) => remove(records.messages, ({ kind }) => kind === "flag"),
    "timed out before its deadline": ({ events }) => Object.assign(events("request.timed_out")[0], { at: 0 }),
    "never ended": ({ calls }) =>
      Object.assign(
        calls.find(({ op }) => op === "ask"),
        { ended: undefined },
      ),
  },
  Passive: {
    "was pushed": ({ takes }) =>
      Object.assign(
        takes.find(({ how }) => how === "pull"),
        { how: "wait" },
      ),
    "was queued for a0 as quiet": ({ sends, events, rewrite }) =>
      rewrite(events("message.sent", sends.find(({ kind }) => kind === "ingest").receipt.id)[0], {
        deliveries: [{ to: "a0", mode: "quiet" }],
      }),
    "was woken": ({ calls }) =>
      Object.assign(
        calls.find(({ member, how }) => member === SLEEPER && how === "wait"),
        { got: [] },
      ),
  },
  Accountable: {
    "is stamped earshot": ({ stored, id }) => Object.assign(stored(id), { sender: 0 }),
    "by terminal": ({ stored, id }) => Object.assign(stored(id), { via: "terminal" }),
    "who never sent it": ({ calls, remove, send }) => remove(calls, ({ text }) => text === send.text),
    "has a gap after event 20": ({ records }) => records.events.splice(20, 1),
    "broken at event 21": ({ records }) => Object.assign(records.events[20], { actor_name: "another" }),
    "doesn't end at the team's head": ({ records }) => records.events.pop(),
    "holds a message's content": ({ events, rewrite, send, id }) =>
      rewrite(events("message.sent", id)[0], { text: send.text }),
    "doesn't match its digest": ({ stored, id }) => Object.assign(stored(id), { salt: "other" }),
    "match its digest in the log": ({ stored, erase }) =>
      Object.assign(stored(erase("message").named.message), { content: '{"text":"other","erased":true}' }),
    "is not the one that a follower saw": ({ calls }) =>
      calls.find(({ op }) => op === "follow").events.push({ seq: 1, hash: "" }),
  },
  Private: {
    "was handed": ({ take }) => Object.assign(take, { member: SLEEPER }),
    "by show, which is for others": ({ calls, send, id }) =>
      calls.push({ op: "peek", how: "show", member: SLEEPER, at: {}, saw: [{ id, text: send.text }], ended: 1 }),
    "which is not this team's": ({ calls, id }) =>
      calls.push({ op: "peek", how: "show", member: "human", at: {}, saw: [{ id, text: "foreign" }], ended: 1 }),
    "was kept from the human": ({ calls }) =>
      Object.assign(
        calls.find(({ op, member, saw }) => op === "peek" && member === "human" && saw),
        { error: { code: "not_found" } },
      ),
    "by thread, which is for others": ({ calls, sends }) => {
      const { receipt, text } = sends.find(({ to }) => to === PRIVATE_ROOM)
      calls.push({ op: "peek", how: "thread", member: SLEEPER, at: {}, saw: [{ id: receipt.id, text }], ended: 1 })
    },
    "by room, after it was withdrawn": ({ calls, sends, stored }) => {
      const { receipt, text } = sends.find(
        ({ to, receipt }) => to.startsWith("general") && stored(receipt.id).withdrawn,
      )
      const saw = [{ id: receipt.id, text }]
      calls.push({ op: "peek", how: "room", member: SLEEPER, at: {}, saw, began: Date.now(), ended: Date.now() })
    },
  },
  "Tasks in order": {
    "started before": (run) => {
      const { first, last } = aroundCancelled(run)
      claimBefore(run, last, run.taskEvents("task.finished", first)[0])
    },
    "which it waits for": (run) => {
      // Add a dependency that never finishes, as if the hub had ignored the edit.
      const { input } = run.step("edit", ({ after }) => after)
      input.after = [`t${run.records.tasks.at(-1).number + 1}`]
    },
    "was finished before": ({ step, taskEvents, rewrite }) => {
      const { input } = step("add", ({ after, owner }) => after?.length && !owner)
      rewrite(taskEvents("task.finished", input.after[0])[0], { state: "failed" })
    },
    "was sent to its owner before it could start": ({ records, rewrite }) => {
      for (const event of records.events)
        if (event.data.includes('"approved"')) rewrite(event, { verdict: "needs_iteration" })
    },
    "was claimed by sleeper": ({ step, taskEvents }) =>
      Object.assign(taskEvents("task.claimed", step("add", ({ owner }) => owner).task.id)[0], { actor_name: SLEEPER }),
    "could start, and nobody was told": ({ records, remove, step }) => {
      const { id } = step("add", ({ title }) => title.includes(RULE_WORDS.deny)).task
      remove(records.messages, ({ content }) => JSON.parse(content).ref?.value === id)
    },
    "waits for nothing, but was never done": ({ records: { events } }) =>
      events.splice(
        events.findLastIndex(({ type }) => type === "task.finished"),
        1,
      ),
  },
  Rules: {
    "though no rule denies it": ({ send }) => Object.assign(send, { receipt: undefined, error: { code: "denied" } }),
    "is stored, though a rule denies it": ({ evidence, send }) =>
      evidence.plan.rules.push({ word: send.text, deny: "No" }),
    "has the priority low, and by the rules": ({ sends, stored }) => {
      for (const { text, receipt } of sends) if (text.includes(RULE_WORDS.raise)) stored(receipt.id).priority = "low"
    },
    "as a rule demands": ({ evidence, send }) => evidence.plan.rules.push({ word: send.text, copy: SLEEPER }),
  },
  Erasing: {
    "is erased, but no erase named it": ({ sendWith, stored }) => eraseText(stored(sendWith(".micro").receipt.id)),
    "has lost the word": ({ events, takes }) => {
      const { message_id } = events("message.erased").find(({ data }) => JSON.parse(data).partly)
      takes[0].got.unshift({ id: message_id, text: "confidential n0x" })
      takes[0].ended = 0
    },
    "a0's title in": ({ step, editTask }) =>
      editTask(step("add", ({ owner }) => owner === LEAVER).task.id, { title: "(erased)" }),
    "a1's note in": ({ records }) => records.notes.map((note) => Object.assign(note, { text: '"(erased)"' })),
    "still in the table search": ({ records, sends, erase }) => {
      const { text } = sends.find(({ receipt }) => receipt.id === erase("message").named.message)
      records.traces.push({ place: "the table search", word: secretOf(text) })
    },
    "still in the table call_keys": ({ records, step, erase }) => {
      const { result } = step("finish", ({ id }) => id === erase("task").named.task).input
      records.traces.push({ place: "the table call_keys", word: secretOf(result) })
    },
    "still in the file earshot.db": ({ records, step }) => {
      const { why } = step("block", ({ why }) => why.includes("secret")).input
      records.traces.push({ place: "the file earshot.db", word: secretOf(why) })
    },
    "and then shown to human": ({ calls, sends }) => {
      const { text } = sends.find(({ member }) => member === LEAVER)
      calls.push({ op: "peek", member: "human", saw: [{ text }], began: Date.now() })
    },
  },
  "Keeps working": {
    "failed with internal": ({ take }) => Object.assign(take, { error: { code: "internal" } }),
    "never ended": ({ send }) => Object.assign(send, { ended: undefined }),
  },
}

test("the evidence of a real run has no violations", () => {
  expect(check(realEvidence)).toEqual([])
})

test("a send that is in doubt is accepted whether or not it was stored", () => {
  const { evidence, calls, send } = cloneEvidence()
  Object.assign(send, { receipt: undefined, error: { code: "hub_unreachable" } })
  calls.push({ ...send, text: "never arrived" })
  expect(check(evidence)).toEqual([])
})

describe.each(Object.keys(CORRUPTIONS))("%s", (promise) => {
  test.each(Object.keys(CORRUPTIONS[promise]))("the checker reports: … %s …", (words) => {
    const run = cloneEvidence()
    CORRUPTIONS[promise][words](run)
    expect([...INVARIANTS[promise](new IndexedRun(run.evidence))]).toContainEqual(expect.stringContaining(words))
  })
})
