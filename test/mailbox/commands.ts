import fc from "fast-check"
import { expect } from "vitest"
import { refusal } from "../support/team.js"
import { LEASE, stateOf } from "./model.js"

// Each command does one thing to the model and to the hub, and compares their answers.

export const AGENTS = ["ralph", "tess", "ira"]

/** Three new members of a running team, so that many runs can share one hub. */
export async function newPlayers(team, suffix) {
  const realName = (name) => name + suffix
  for (const name of AGENTS) await team.human.call("join", { name: realName(name) })
  const names = new Map()
  const call = (by, operation, input) => team.as(realName(by)).call(operation, input)
  let keys = 0
  const repeats = []
  return {
    team,
    realName,
    call,
    repeats,
    /** A message of the hub's, by the model's name for it. */
    nameOf: ({ id, from, kind, ref }) => (from === "earshot" ? `${kind} about ${names.get(ref.value)}` : names.get(id)),
    learn(message, id) {
      message.id = id
      names.set(id, message.name)
    },
    /** Calls with a new key. `checkRepeat` judges the answer to the same call later, given the first. */
    async keyed(by, operation, input, checkRepeat = (again, first) => expect(again).toEqual(first)) {
      const keyed = { ...input, key: `key ${keys++}` }
      const first = await call(by, operation, keyed)
      repeats.push({ by, operation, keyed, check: (again) => checkRepeat(again, first) })
      return first
    },
  }
}

async function expectSameInboxes(model, hub) {
  for (const name of AGENTS) {
    const { messages } = await hub.call(name, "inbox", { limit: 1000 })
    const copies = model.inbox(name)
    expect(messages.map(hub.nameOf), `${name}'s inbox`).toEqual(copies.map(({ message }) => message.name))
    for (const [at, { message }] of copies.entries()) message.id ??= messages[at].id
  }
}

export async function expectSameStates(model, hub, messages = model.messages) {
  for (const message of messages) {
    const { deliveries, request } = await hub.call(message.from, "show", { id: message.id })
    const expected = model
      .copiesOf(message)
      .map((copy) => ({ to: hub.realName(copy.to), mode: copy.mode, state: stateOf(copy), attempts: copy.attempts }))
    expect({ deliveries, request: request?.state }, message.name).toEqual({
      deliveries: expected,
      request: message.request?.state,
    })
  }
}

function command(name, fields, run) {
  return fc.record(fields).map((given) => ({
    check: () => true,
    async run(model, hub) {
      await run(model, hub, given)
      await expectSameInboxes(model, hub)
    },
    toString: () => `${name} ${JSON.stringify(given)}`,
  }))
}

/** Picks a message, counting back from the latest. */
const pick = (list, back) => list.at(-1 - (back % list.length))

async function post(hub, message, rest) {
  const isDuplicate = (again, first) => expect(again).toEqual({ ...first, duplicate: true })
  // The text is always the same, since equal text alone is never a duplicate.
  const { id, duplicate } = await hub.keyed(message.from, "send", { text: "The build is red.", ...rest }, isDuplicate)
  expect(duplicate).toBe(false)
  hub.learn(message, id)
}

async function takeFrom(model, hub, { by, ...input }) {
  const handed = ({ messages }) => messages.map((message) => [hub.nameOf(message), message.attempt])
  const taken = model.take(by, input).map((copy) => ({ copy, attempt: copy.attempts }))
  const stillHeld = () =>
    taken
      .filter(({ copy, attempt }) => copy.holder && copy.attempts === attempt)
      .map(({ copy, attempt }) => [copy.message.name, attempt])
  const isStillHeld = (page) => expect(handed(page), "what was taken").toEqual(stillHeld())
  // A take that got nothing doesn't use up its key.
  isStillHeld(await (taken.length > 0 ? hub.keyed(by, "take", input, isStillHeld) : hub.call(by, "take", input)))
  return taken.map(({ copy }) => copy)
}

async function settle(model, hub, operation, by, copies, input = {}) {
  const idsOf = (some) => some.map(({ message }) => message.id)
  const { ids } = await hub.keyed(by, operation, { ids: idsOf(copies), ...input })
  expect(ids, operation).toEqual(idsOf(copies.filter((copy) => model[operation](copy, input))))
}

// Most mail is for one member, so that its queue gets long.
const by = fc.constantFrom("tess", "tess", "tess", "tess", "ira", "ralph")
const reader = fc.constantFrom("one", "two", "three")
const back = fc.nat(4)
const passive = fc.constantFrom(false, false, false, true)
const deadline = fc.constantFrom(45_000, 150_000)

const send = command(
  "send",
  {
    from: fc.constantFrom("ralph", "ira"),
    to: fc.constantFrom(["tess"], ["tess"], ["tess", "ira"], AGENTS),
    kind: fc.constantFrom("message", "request", "heads_up", "ingest"),
    priority: fc.constantFrom("low", "normal", "high", "urgent"),
    deadline,
  },
  (model, hub, given) => {
    const { kind, priority, deadline } = given
    const to = given.to.filter((name) => name !== given.from)
    const rest = { to: to.map(hub.realName), kind, priority, ...(kind === "request" && { deadline }) }
    return post(hub, model.send({ ...given, to }), rest)
  },
)

const take = command("take", { by, reader, passive, limit: fc.constantFrom(1, 2, 50) }, takeFrom)

/** Any reader may run this command on any message that its member has taken, however long ago. */
function settling(operation, fields) {
  return command(operation, { by, back, count: fc.nat(2), ...fields }, (model, hub, { by, back, count, ...input }) => {
    const handed = model.copies.filter(({ to, attempts }) => to === by && attempts > 0)
    const copies = handed.length === 0 ? [] : [back, back + count].map((step) => pick(handed, step))
    return settle(model, hub, operation, by, [...new Set(copies)], input)
  })
}

const giving = { by, reader, failed: fc.constantFrom(true, true, false), times: fc.nat(5) }
const keepGivingBack = command("keep giving back", giving, async (model, hub, { by, reader, failed, times }) => {
  for (let round = 0; round < times; round++) {
    const taken = await takeFrom(model, hub, { by, reader, limit: 2, passive: false })
    await settle(model, hub, "release", by, taken, { reader, failed })
  }
})

const workSlowly = command("work slowly", { by, reader }, async (model, hub, { by, reader }) => {
  const taken = await takeFrom(model, hub, { by, reader, limit: 2, passive: false })
  await pass(model, hub, LEASE - 1)
  await settle(model, hub, "extend", by, taken.slice(0, 1), { reader })
  await pass(model, hub, 1)
})

const stopReading = command("stop reading", { by, reader }, async (model, hub, { by, reader }) => {
  const { ids } = await hub.keyed(by, "stopReading", { reader })
  const released = model.inbox(by).filter((copy) => model.release(copy, { reader }))
  expect(ids.toSorted()).toEqual(released.map(({ message }) => message.id).sort())
})

// What follows from taking back an answer has a property test of its own, in request-endings.test.ts.
const withdrawable = (model) => model.messages.filter(({ kind }) => kind !== "response")

const withdraw = command("withdraw", { back }, async (model, hub, { back }) => {
  const message = pick(withdrawable(model), back)
  if (!message) return
  await hub.keyed(message.from, "withdraw", { id: message.id }, ({ withdrawn }) => expect(withdrawn).toBe(true))
  if (message.isWithdrawn) return
  model.withdraw(message)
  model.tellReaders(message, { isReplaced: false })
})

const replace = command("replace", { back, deadline }, async (model, hub, { back, deadline }) => {
  const old = pick(withdrawable(model), back)
  if (!old) return
  const rest = { replaces: old.id, ...(old.request && { deadline }) }
  if (old.isWithdrawn)
    return expect((await refusal(hub.call(old.from, "send", { text: "No.", ...rest }))).code).toBe("conflict")
  model.withdraw(old)
  await post(hub, model.send({ ...old, deadline }), rest)
  model.tellReaders(old, { isReplaced: true })
})

const answer = command("answer", { back }, async (model, hub, { back }) => {
  const asked = model.copies.filter(({ message }) => message.request && !message.isWithdrawn)
  const copy = pick(asked, back)
  if (copy) await post(hub, model.answer(copy), { replyTo: copy.message.id })
})

const repeat = command("repeat", { back: fc.nat(12) }, async (_, hub, { back }) => {
  const earlier = pick(hub.repeats, back)
  if (!earlier) return
  const { by, operation, keyed, check } = earlier
  check(await hub.call(by, operation, keyed))
  const other = { to: "human", text: "Something else.", key: keyed.key }
  expect((await refusal(hub.call(by, "send", other))).code).toBe("key_reused")
})

async function pass(model, hub, time) {
  model.pass(time)
  await hub.team.clock.advance(time)
}

const time = fc.constantFrom(1, LEASE / 2, LEASE - 1, LEASE, 3 * LEASE)
const wait = command("wait", { time }, (model, hub, { time }) => pass(model, hub, time))

const restart = command("restart", { downFor: fc.constantFrom(0, 0, LEASE) }, async (model, hub, { downFor }) => {
  await hub.team.restart({ downFor })
  model.pass(downFor)
})

const look = command("look", {}, (model, hub) => expectSameStates(model, hub, model.messages.slice(-4)))

const WEIGHTS = [
  [8, send],
  [6, take],
  [2, settling("ack", {})],
  [1, settling("extend", { reader })],
  [2, settling("release", { reader, failed: fc.boolean() })],
  [3, repeat],
  [2, keepGivingBack],
  [2, wait],
  [2, answer],
  ...[workSlowly, stopReading, withdraw, replace, restart, look].map((one) => [1, one]),
]

export const commands = fc.commands(
  WEIGHTS.flatMap(([weight, one]) => Array(weight).fill(one)),
  { maxCommands: 60, size: "max" },
)
