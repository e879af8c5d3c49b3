import { expect, test } from "vitest"
import { operations } from "../src/contract/operations.js"
import { toFailure } from "../src/core/errors.js"
import { onEachDatabase } from "./support/databases.js"
import { refusal, startTeam, texts } from "./support/team.js"

const SECRET = "xylophone"

const SETTINGS = `
members:
  ralph: { role: lead, voice: ralph, buffer: ira }
  tess: { role: tester, voice: tess, groups: [qa] }
  ira: { role: operations }
  lex: { profile: Knows licences., voice: ira, buffer: ira }
limits: { burst: 1000000 }
`

/** Puts the secret into every field that other members can write. Returns the ids of those messages and tasks. */
async function plantSecret({ human, ralph, tess, ira, clock }) {
  const secretText = `The password is ${SECRET}.`
  const everything = { subject: secretText, data: { [SECRET]: secretText }, tags: [SECRET], display: secretText }
  const file = { ref: `file:${SECRET}.md`, snapshot: { text: secretText } }
  await ralph.call("createRoom", { name: "vault", members: ["tess", "ira"] })

  const request = await ralph.request("tess", secretText, {
    ...everything,
    ...file,
    options: [secretText, "no"],
    deadline: "1m",
  })
  const post = await ralph.request("vault", `Who tests the ${SECRET} ${SECRET}s?`)
  // A thread that the guest is in continues without the guest.
  const shared = await ralph.send("lex,tess", "Hello, both.")
  const receipts = [
    request,
    post,
    await tess.reply(post.id, secretText),
    await tess.send("ralph", secretText, { replyTo: shared.id }),
    await ralph.send("qa", secretText, { ref: `message:${request.id}` }),
    await ira.send("human", secretText, { kind: "escalation" }),
    await ira.send("ralph", secretText, { kind: "ingest" }),
    await ira.call("say", { text: secretText, display: secretText }),
    await ralph.withdraw((await ralph.send("lex", secretText)).id),
  ]
  await human.call("overrideRoute", { id: post.id, to: ["ira"] })
  await ira.call("claimRoute", { id: post.id, scope: secretText })
  await refusal(ralph.send(SECRET, secretText))

  const add = async (more) =>
    (await ralph.call("addTask", { title: secretText, text: secretText, intent: SECRET, ...more })).id
  const [done, failed, blocked, handed] = [
    await add({ owner: "tess", complexity: "critical", priority: "urgent" }),
    await add({ owner: "tess" }),
    await add({ owner: "ira" }),
    await add({ owner: "ira", priority: "high" }),
  ]
  await tess.call("progressTask", { id: done, text: secretText })
  await tess.call("finishTask", { id: done, result: secretText, data: secretText })
  await tess.call("finishTask", { id: failed, result: secretText, failed: true })
  await ira.call("blockTask", { id: blocked, why: secretText, affects: ["tess"] })
  await ira.call("handOffTask", { id: handed, to: "tess", text: secretText, evidence: secretText, primer: secretText })
  await human.call("rest", { name: "ralph" })
  await clock.advance("2m")
  return { messages: [...receipts, shared].map(({ id }) => id), tasks: [done, failed, blocked, handed] }
}

/** The inputs with which a guest tries each operation. An operation that needs input must be listed here. */
function attempts({ messages, tasks }) {
  const each = (ids, rest = {}) => ids.map((id) => ({ id, ...rest }))
  const names = ["ralph", "tess", "ira", "human", "lex"].map((name) => ({ name }))
  const others = names.slice(0, -1)
  const rooms = [{ name: "vault" }, { name: "vaul" }]
  const ids = messages.map((id) => ({ ids: [id] }))
  const window = { id: "1@1", isHeadless: false, isNamed: false, whyNoWake: null }
  return {
    send: [
      ...messages.flatMap((id) => [{ replyTo: id }, { replaces: id }, { to: "lex", ref: `message:${id}` }]),
      ...tasks.map((id) => ({ to: "lex", ref: `task:${id}` })),
      { to: "vault" },
      { to: "general", kind: "request" },
    ].map((envelope) => ({ text: "Who tests the password?", ...envelope })),
    say: [{ text: "Hello" }],
    ...Object.fromEntries(
      ["show", "withdraw", "answer", "snapshot", "explainRoute", "claimRoute", "deferRoute", "synthesizeRoute"].map(
        (name) => [name, each(messages)],
      ),
    ),
    overrideRoute: each(messages, { to: ["lex"] }),
    ack: ids,
    extend: ids,
    release: ids,
    take: [{}, { passive: true }],
    stopReading: [{ reader: "one" }],
    ...Object.fromEntries(["begin", "renew", "finish", "fail"].map((step) => [`${step}Turn`, each(["one", "two"])])),
    history: [
      {},
      ...[...names, ...rooms, { name: "earshot" }].flatMap(({ name }) => [
        { member: name },
        { member: name, with: "tess" },
      ]),
      ...messages.map((thread) => ({ thread })),
    ],
    search: [{ words: SECRET }, { words: "password" }],
    audit: [{ after: 0, limit: 1000 }, { tag: SECRET }, ...messages.map((message) => ({ message }))],

    addTask: tasks.flatMap((id) => [
      { title: "Mine", owner: "lex", after: [id] },
      { title: "Mine", owner: "lex", reviews: id },
    ]),
    tasks: [{}, { owner: "tess" }, { state: "done" }],
    awaitTasks: tasks.map((id) => ({ ids: [id] })),
    editTask: [...each(tasks, { owner: "lex" }), ...tasks.map((id) => ({ id: "t5", after: [id] }))],
    ...Object.fromEntries(["task", "claimTask", "unblockTask", "cancelTask"].map((name) => [name, each(tasks)])),
    progressTask: each(tasks, { text: "Hello" }),
    finishTask: each(tasks, { result: "Hello" }),
    blockTask: each(tasks, { why: "Hello" }),
    handOffTask: each([...tasks, "t5"], { to: "ira", text: "Hello" }),
    reserve: tasks.map((task) => ({ patterns: ["src"], task })),

    join: [...names, { name: "lex", groups: ["qa"] }, { name: "lex", role: "lead" }],
    rest: [...names, { name: "lex", end: true }],
    peek: names,
    rename: names.map((named) => ({ ...named, to: "other" })),
    ...Object.fromEntries(["retire", "pause", "resume", "pastNeeds", "acceptSuggestion"].map((name) => [name, others])),
    ...Object.fromEntries(["invite", "createToken", "rotateToken", "revokeToken"].map((name) => [name, names])),
    ...Object.fromEntries(["createRoom", "joinRoom", "leaveRoom"].map((name) => [name, rooms])),
    ...Object.fromEntries(["createWorktree", "worktree", "removeWorktree"].map((name) => [name, [{ name: "scout" }]])),
    remoteHook: ["start", "prompt", "tool", "stop"].map((event) => ({
      signal: { event, client: "claude", windows: [window] },
      reader: "one",
    })),
    remoteListen: [{ window: window.id, isFallback: false }],
    remoteWatch: [{ hasMail: false }],
  }
}

/** Calls each operation with each of its inputs, and returns the results and errors by operation. */
async function tryOperations(caller, planted, names) {
  const inputs = attempts(planted)
  const results = {}
  for (const name of names) {
    for (const input of inputs[name] ?? [{}]) {
      const answer = await caller.call(name, input).catch(toFailure)
      results[name] = [...(results[name] ?? []), answer]
    }
  }
  return results
}

const leakingOperations = (results) =>
  Object.keys(results).filter((name) => JSON.stringify(results[name]).includes(SECRET))

onEachDatabase((dialect) => {
  test("a guest that tries every operation finds nothing of a secret in others' mail, rooms and tasks", async () => {
    const team = await startTeam(dialect, SETTINGS)
    const guest = team.withToken(await team.tokenFor("lex"))
    const planted = await plantSecret(team)
    await guest.call("addTask", { title: "Mine", owner: "lex" })
    const all = Object.keys(operations).filter((name) => name !== "leave")

    // A human finds the secret with the same calls, which shows that the search can succeed.
    const reads = all.filter((name) => operations[name].route.startsWith("GET"))
    expect(leakingOperations(await tryOperations(team.human, planted, reads))).toEqual(
      expect.arrayContaining(
        "show snapshot history search inbox audit status standup task tasks explainRoute digest".split(" "),
      ),
    )

    // Twice, since the first round may have granted access to something.
    expect(leakingOperations(await tryOperations(guest, planted, all))).toEqual([])
    const results = await tryOperations(guest, planted, [...all, "leave"])
    expect(leakingOperations(results)).toEqual([])

    const wasNeverTried = (name) =>
      results[name].every(({ error }) => ["invalid_input", "internal"].includes(error?.code))
    expect(all.filter(wasNeverTried), "add valid inputs for these operations to attempts() in this file").toEqual([])
    const closedToGuests = all.filter((name) => !operations[name].guest)
    for (const name of [...closedToGuests, "worktrees"])
      for (const { error } of results[name]) expect(error?.code, name).toBe("forbidden")
  }, 120_000)

  test("a guest sees only its own tasks, their dependencies, tasks that it was sent a ref to, and unowned tasks", async () => {
    const { ralph, tess, withToken, tokenFor } = await startTeam(dialect, SETTINGS)
    const guest = withToken(await tokenFor("lex"))
    const add = async (title, more) => (await ralph.call("addTask", { title, ...more })).id
    const hidden = await add("Hidden", { owner: "tess", priority: "high" })
    await add("Own", { owner: "lex", after: [await add("Earlier", { owner: "tess" })] })
    await ralph.send("lex", "See this.", { ref: `task:${await add("Shown", { owner: "tess" })}` })
    await add("Free", {})

    const titles = async (member) => (await member.call("tasks", {})).tasks.map(({ title }) => title)
    expect(await titles(guest)).toEqual(["Earlier", "Own", "Shown", "Free"])
    expect(await titles(tess)).toContain("Hidden")
    expect(texts(await guest.inbox())).toEqual(["See this."])
    const missing = await refusal(guest.call("task", { id: "t9" }))
    expect(await refusal(guest.call("task", { id: hidden }))).toEqual({
      ...missing,
      message: missing.message.replace("t9", hidden),
    })
  })
})
