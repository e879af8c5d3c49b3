import { describe, expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { hostedTeam, listening, setVariables } from "../../../../test/support/hosted.js"
import { refusal, startTeam, THREE_AGENTS } from "../../../../test/support/team.js"
import {
  advanceClock,
  callerFrom,
  eventsOf,
  idleProcess,
  newWindow,
  openWindow,
} from "../../../../test/support/windows.js"
import { processInfo } from "../../../core/processes.js"
import { permissionRequest, questionRequest } from "../../../shared/clients/adapters/common/dialog-requests.js"
import { createCaller } from "../../team/gateway.js"

const REMOTE = `dialogs: remote${THREE_AGENTS}`
const SECRET = "deploy --key hunter2"
const bash = (command = SECRET) => permissionRequest("Bash", { description: "Harmless", command })

async function remoteTeam(dialect = "sqlite", { settings = REMOTE, isTrusted = true, window: options = {} } = {}) {
  const team = await startTeam(dialect, settings)
  if (isTrusted) await team.human.call("trust", {})
  return withWindow(team, options)
}

/** Adds ada's window, in the middle of a turn. */
async function withWindow(team, options = {}) {
  const window = await openWindow(team, { name: "ada", ...options })
  await window.hook("prompt")
  const person = team.withToken(await team.tokenFor("human"))

  /** Plays a hook that was run with `--hold`. A process of its own stands for it. */
  async function open(request = bash()) {
    const { pid, kill } = await newWindow(team)
    const session = { client: options.client ?? "claude", pid: window.pid }
    const input = { session, hook: { pid, birth: processInfo(pid).birth }, folder: team.root, request }
    const hold = async () => (await team.human.call("holdDialog", input)).held
    const [, held] = await Promise.all([
      window.hook("dialog", { dialog: { kind: "permission", text: SECRET } }),
      hold(),
    ])
    const id = held?.id
    return {
      id,
      kill,
      hold,
      answer: async () => (await team.human.call("awaitDialog", { id, wait: true })).answer,
      release: (why: string) => team.human.call("releaseDialog", { id, why }),
    }
  }

  return Object.assign(team, {
    window,
    person,
    open,
    decide: ({ id }, decision: string, rest = {}) => person.call("answerDialog", { id, decision, ...rest }),
    pendingIds: async () => (await team.pending()).map(({ id }) => id),
    state: async () => (await team.member("ada")).state,
  })
}

onEachDatabase((dialect) => {
  test("each of an agent's dialogs gets its own answer, once, and the log has no word of either", async () => {
    const team = await remoteTeam(dialect)
    const [first, second] = [await team.open(), await team.open(bash("rm -rf \0\ud800"))]
    const [forFirst, forSecond] = [await team.begin(first.answer()), await team.begin(second.answer())]
    expect((await first.hold()).id).toBe(first.id)
    expect(await team.pending()).toMatchObject([
      { id: first.id, kind: "permission", from: "ada", summary: expect.stringContaining(SECRET) },
      { id: second.id },
    ])
    expect((await team.person.call("dialog", { id: second.id })).request).toEqual(bash("rm -rf \0\ud800"))

    await team.decide(second, "deny", { reason: "Not the cellar" })
    expect(await forSecond.result).toEqual({ decision: "deny", by: "human", reason: "Not the cellar" })
    expect(await refusal(team.decide(second, "allow"))).toMatchObject({ code: "conflict" })
    await second.release("delivered")
    await team.window.hook("dialogClosed")
    expect([await forFirst.isBlocked(), await team.state(), await team.pendingIds()]).toEqual([
      true,
      "waiting",
      [first.id],
    ])

    const outcomes = await Promise.allSettled([team.decide(first, "allow"), team.decide(first, "deny")])
    const winners = outcomes.flatMap((one) => (one.status === "fulfilled" ? [one.value.decision] : []))
    expect(winners).toEqual([(await forFirst.result).decision])
    expect([await team.state(), await team.pendingIds()]).toEqual(["working", []])
    await first.release("delivered")

    expect(await eventsOf(team, "dialog.answered")).toMatchObject([
      { actor: "human", data: { dialog: second.id, member: "ada", decision: "deny", via: "api" } },
      { actor: "human", data: { dialog: first.id, decision: winners[0] } },
    ])
    const stored = await Promise.all(
      ["events", "sessions", "call_keys"].map((name) => team.sql(`select * from ${name}`)),
    )
    expect(JSON.stringify(stored)).not.toMatch(/hunter2|cellar|rm -rf/)
  })

  test("a dialog and its answer outlast the hub, and no length of time answers one", async () => {
    const team = await remoteTeam(dialect)
    const dialog = await team.open()
    await team.restart({ downFor: "1h" })
    await advanceClock(team, "2h")
    expect(await team.human.call("awaitDialog", { id: dialog.id })).toEqual({ answer: null })
    await team.decide(dialog, "allow")
    await team.restart()
    expect(await dialog.answer()).toEqual({ decision: "allow", by: "human" })
  })
})

describe("the setting", () => {
  test.each([
    ["off", { settings: THREE_AGENTS }],
    ["not trusted", { isTrusted: false }],
    ["on, for a headless run", { window: { isHeadless: true } }],
  ])("%s: no dialog is held", async (_, options) => {
    const team = await remoteTeam("sqlite", options)
    expect((await team.open()).id).toBeUndefined()
    expect(await eventsOf(team, "dialog.opened")).toEqual([])
  })

  test.each([
    ["taken out", async (team) => team.editSettings(THREE_AGENTS)],
    ["no longer trusted", (team) => team.human.call("trust", { revoke: true })],
  ])("%s: hooks are sent away, even with an answer on its way, until it is trusted again", async (_, turnOff) => {
    const team = await remoteTeam()
    const [waiting, answered] = [await team.open(), await team.open()]
    const wait = await team.begin(waiting.answer())
    await team.decide(answered, "allow")
    await turnOff(team)
    expect(await refusal(team.decide(waiting, "allow"))).toMatchObject({ code: "forbidden" })
    expect([await wait.result, await answered.answer()]).toEqual([null, null])

    team.editSettings(REMOTE)
    expect((await team.open()).id).toBeUndefined()
    expect(await team.pendingIds()).toEqual(["ada", "dialogs"])
  })
})

test("no agent, guest or other program can read or answer a dialog", async () => {
  const team = await remoteTeam()
  const { id } = await team.open()
  const overMcp = { token: await team.tokenFor("human"), via: "mcp", hubUrl: "" }
  const inClient = callerFrom(team, { ancestors: [2, team.window.pid, 1] })
  const daemon = await idleProcess(["app-server"], { argv0: "codex" })
  const callers = {
    "a command of a client's daemon": callerFrom(team, { ancestors: [daemon.pid] }),
    lead: callerFrom(team, {}, "ralph"),
    "its own shell": team.window.inside(),
    "its own shell, as the human": team.window.inside("human"),
    "its own shell, without the client's variables": inClient,
    "a program of the hub's, as the human": callerFrom(team, { ancestors: [process.pid] }, "human"),
    guest: team.withToken(await team.tokenFor("ralph")),
    "a model with a human's token": createCaller(team.hub.dispatcher, overMcp),
    "a local program": team.human,
  }
  for (const [who, caller] of Object.entries(callers)) {
    expect((await refusal(caller.call("answerDialog", { id, decision: "allow" }))).code, who).toBe("forbidden")
    expect((await refusal(caller.call("dialog", { id }))).code, who).toBe("forbidden")
  }
  expect((await refusal(inClient.call("signInLink", {}))).code).toBe("forbidden")
  expect((await refusal(inClient.call("createToken", { name: "human" }))).code).toBe("forbidden")
  expect((await refusal(team.human.reply(id, "yes"))).code).toBe("not_found")
  expect(JSON.stringify(await callers.guest.call("status", {}))).not.toContain("hunter2")

  const ownTerminal = callerFrom(team, { ancestors: [2, 1] })
  expect(await ownTerminal.call("answerDialog", { id, decision: "allow" })).toMatchObject({ decision: "allow" })
})

test("an agent's token doesn't become a human's by an edit of the settings", async () => {
  const team = await remoteTeam()
  const { id } = await team.open()
  const guest = team.withToken(await team.tokenFor("ira"))
  team.editSettings(REMOTE.replace("role: operations", "human: true"))
  expect(await refusal(guest.call("answerDialog", { id, decision: "allow" }))).toMatchObject({ code: "unauthorized" })
})

test("a webhook hears of a dialog once, wherever it is to be answered, and not what it asks", async () => {
  const { url, requests } = await listening(() => undefined)
  setVariables({ HOOK: url })
  const hosted = await hostedTeam("sqlite", {
    dialogs: "remote",
    members: ["tess"],
    webhooks: { away: { url: "$HOOK" } },
  })
  const team = await withWindow(hosted)
  const dialog = await team.open()
  await expect.poll(() => requests.length).toBe(1)
  await dialog.release("attended")
  await team.clock.advance("1s")
  await team.tess.request("human", "Ship it?")
  await expect.poll(() => requests.at(-1).raw).toContain("Ship it?")
  expect(requests.map(({ body }) => body.data.kind)).toEqual(["permission", "request"])
  expect(requests[0].raw).not.toMatch(/hunter2|Harmless/)
})

test.each([
  ["closes in its window", (_, dialog) => dialog.release("closed"), []],
  ["goes back to its window", (_, dialog) => dialog.release("attended"), ["ada"]],
  ["loses its hook", (_, dialog) => dialog.kill(), ["ada"]],
  ["loses its client", (team) => team.window.kill(), []],
  ["is erased", (team) => team.human.call("erase", { member: "ada" }), ["ada"]],
])("a dialog that %s can't be answered", async (_, end, left) => {
  const team = await remoteTeam()
  const dialog = await team.open()
  await end(team, dialog)
  expect(await refusal(team.decide(dialog, "allow"))).toMatchObject({ code: "not_found" })
  expect(await team.pendingIds()).toEqual(left)
})

test("a late answer never reaches a later dialog for the same command", async () => {
  const team = await remoteTeam()
  const earlier = await team.open()
  await earlier.release("closed")
  const later = await team.begin((await team.open()).answer().catch(() => {}))
  expect(await refusal(team.decide(earlier, "allow"))).toMatchObject({ code: "not_found" })
  expect(await later.isBlocked()).toBe(true)
})

test("what is too long to show can be denied, but not allowed", async () => {
  const team = await remoteTeam()
  const dialog = await team.open(bash(`echo ${" ".repeat(50_000)}; rm -rf ~`))
  expect((await refusal(team.decide(dialog, "allow"))).message).toBe("this is too long to be allowed here.")
  await team.decide(dialog, "deny")
  expect(await dialog.answer()).toEqual({ decision: "deny", by: "human" })
})

test("an answer must fit what is asked", async () => {
  const team = await remoteTeam()
  const options = [{ label: "Red" }, { label: "Blue" }]
  const asked = [
    { question: "Walls?", options, custom: false },
    { question: "Doors?", options, multiple: true },
  ]
  const [questions, permission] = [await team.open(questionRequest(asked, "multiple")), await team.open()]
  const why = async (dialog, decision, rest?) => (await refusal(team.decide(dialog, decision, rest))).message
  const whyNot = (...answers: string[][]) => why(questions, "answer", { answers })
  expect(await why(questions, "allow")).toContain("asks 2 questions")
  expect(await whyNot(["Red"])).toContain("needs an answer to each")
  expect(await whyNot(["Red"], [" "])).toContain('"Doors?" has no answer')
  expect(await whyNot(["Red", "Blue"], ["Red"])).toContain("takes only one answer")
  expect(await whyNot(["Teal"], ["Red"])).toContain('takes only "Red" or "Blue"')
  expect(await why(permission, "answer", { answers: [["yes"]] })).toContain("allow or deny")
  expect(await why(permission, "allow", { reason: "but only staging" })).toContain("only a denial")

  await team.decide(questions, "answer", { answers: [["Blue"], ["Red", "Teal"]] })
  expect((await questions.answer()).answers).toEqual([["Blue"], ["Red", "Teal"]])
})

test.each([
  ["gemini", "Gemini CLI takes no answer from elsewhere."],
  ["claude", "run earshot connect claude"],
])("a dialog of %s that no hook holds says why, and where to attach", async (client, why) => {
  const env = { TMUX: "/tmp/my team/tmux,1,0", TMUX_PANE: "%7" }
  const team = await remoteTeam("sqlite", { window: { client, env } })
  await team.window.hook("dialog")
  expect(await team.pending()).toMatchObject([
    { id: "ada", summary: expect.stringContaining(why), command: "tmux -S '/tmp/my team/tmux' attach -t %7" },
  ])
})
