import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv2020 } from "ajv/dist/2020.js"
import addFormats from "ajv-formats"
import { expect, test, vi } from "vitest"
import { isPublic } from "../../src/contract/operation.js"
import { operations } from "../../src/contract/operations.js"
import { httpClient, httpTeam } from "../support/http.js"

const PUBLIC = Object.keys(operations).filter((name) => isPublic(operations[name]))

async function describedTeam() {
  const team = await httpTeam()
  const document = (await team.human.get("/openapi.json")).body
  const described = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
  )
  const ajv = addFormats(new Ajv2020({ strict: false }))
  const problemsOf = ({ content }, value) => {
    const validate = ajv.compile({ ...content["application/json"].schema, components: document.components })
    return validate(value) ? null : ajv.errorsText(validate.errors)
  }
  return { ...team, described, problemsOf, named: (name) => described.find(({ operationId }) => operationId === name) }
}

test("the OpenAPI document describes every operation once, with a summary and each parameter of its path", async () => {
  const { described } = await describedTeam()
  const names = described.map(({ operationId }) => operationId)
  expect(names).toEqual(expect.arrayContaining([...PUBLIC, "events", "health"]))
  expect(names).toEqual([...new Set(names)])
  for (const { path, summary, parameters = [] } of described) {
    const inPath = parameters.filter((one) => one.in === "path" && one.required).map(({ name }) => `{${name}}`)
    expect([summary, inPath], path).toEqual([expect.stringMatching(/\w/), path.match(/\{\w+\}/g) ?? []])
  }
})

test("a client that goes by the document alone can call every operation, and each answer fits its schema", async () => {
  const { repo, url, human, tess, named, problemsOf } = await describedTeam()
  const called = new Set()
  async function call(client, name, input = {}) {
    const { method, path, parameters = [], requestBody, responses } = named(name)
    const given = (place) => parameters.filter((one) => one.in === place && one.name in input).map((one) => one.name)
    const query = new URLSearchParams(given("query").map((field) => [field, input[field]]))
    const rest = Object.entries(input).filter(([field]) => !given("path").includes(field))
    const body = requestBody && (Array.isArray(input) ? input : Object.fromEntries(rest))
    if (body) expect.soft(problemsOf(requestBody, body), `the body for ${name}`).toBeNull()
    const answer = await client.request(
      method,
      `${path.replace(/\{(\w+)\}/g, (_, field) => input[field])}?${query}`,
      body,
    )
    expect(answer.status, `${name}: ${JSON.stringify(answer.body)}`).toBe(200)
    expect.soft(problemsOf(responses[200], answer.body), `the answer to ${name}`).toBeNull()
    called.add(name)
    return answer.body
  }

  const { id } = await call(tess, "send", {
    to: ["human"],
    kind: "escalation",
    text: "Ship?",
    data: { failed: 1 },
    ref: { type: "commit", value: "abc" },
    options: ["yes", "no"],
    tags: ["release"],
    deadline: "5m",
  })
  for (const name of ["status", "me", "inbox", "take", "signInLink", "trustEntries", "trust", "info", "health"])
    await call(human, name)
  for (const name of ["extend", "release", "ack"]) await call(human, name, { ids: [id] })
  await call(human, "send", { replyTo: id, text: "yes" })
  await call(tess, "answer", { id, wait: "5s" })
  await call(tess, "show", { id })
  await call(tess, "withdraw", { id: (await call(tess, "send", { to: "ira", text: "oops" })).id })
  await call(tess, "say", { text: "All green.", display: "**12** passed" })
  const report = { to: "human", ref: { type: "file", value: "a.md" }, snapshot: { text: "# A" } }
  await call(human, "snapshot", { id: (await call(tess, "send", report)).id })
  const local = httpClient(url, JSON.parse(readFileSync(join(repo.path, ".git", "earshot", "hub.json"), "utf8")).token)
  await call(local, "createWorktree", { name: "scout", prompt: "Look around." })
  for (const name of ["instructions", "worktrees"]) await call(human, name)
  for (const name of ["worktree", "removeWorktree"]) await call(local, name, { name: "scout" })
  await call(human, "history", { member: "tess", limit: 1 })
  await call(tess, "report", { context: 0.5, activity: "Testing" })
  await call(human, "search", { words: "ship" })
  for (const name of ["join", "pause", "resume", "createToken", "revokeToken"]) await call(human, name, { name: "sam" })
  const { invitation } = await call(human, "invite", { name: "sam", to: ["tess"], kinds: ["request"] })
  await call(httpClient(url, invitation.slice(invitation.indexOf(".") + 1)), "accept")
  await call(human, "tokens")
  await call(httpClient(url, (await call(human, "rotateToken", { name: "sam" })).token), "leave")
  await call(human, "rename", { name: "sam", to: "samuel" })
  await call(human, "retire", { name: "samuel" })
  const task = { id: (await call(human, "addTask", { title: "Ship it" })).id }
  await call(human, "editTask", { ...task, priority: "low" })
  await call(tess, "claimNextTask")
  await call(tess, "reserve", { patterns: ["src"] })
  for (const name of ["tasks", "reservations", "releaseFiles"]) await call(tess, name)
  await call(tess, "progressTask", { ...task, text: "Half way" })
  await call(tess, "blockTask", { ...task, why: "No key" })
  for (const name of ["task", "unblockTask", "claimTask"]) await call(tess, name, task)
  await call(tess, "handOffTask", { ...task, to: "human", text: "Yours" })
  await call(human, "finishTask", { ...task, result: "Shipped" })
  await call(human, "peek", { name: "tess" })
  await call(human, "overlaps", {})
  await call(human, "awaitTasks", { ids: [task.id] })
  await call(human, "cancelTask", { id: (await call(human, "addTask", { title: "Never mind" })).id })
  const members = "tess: { buffer: ira }, ira: { profile: Deploys. }, ralph: {}, bot: { run: { command: cat } }"
  repo.write("earshot.yaml", `members: { ${members} }`)
  await call(local, "restart", { name: "bot" })
  for (const name of ["rest", "pastNeeds"]) await call(human, name, { name: "tess" })
  for (const name of ["createRoom", "leaveRoom", "joinRoom"]) await call(human, name, { name: "db" })
  const post = { id: (await call(human, "send", { to: "general", text: "Is the rollback done?" })).id }
  await call(human, "overrideRoute", { ...post, to: ["tess"] })
  for (const name of ["explainRoute", "claimRoute", "synthesizeRoute", "deferRoute"]) await call(tess, name, post)
  for (const _ of [1, 2]) await call(human, "overrideRoute", { ...post, to: ["ira"] })
  await call(human, "acceptSuggestion", { name: "ira" })
  for (const name of ["offers", "stopOffers", "stopReading"]) await call(tess, name, { reader: "one" })
  for (const step of ["begin", "renew", "finish", "fail"]) await call(tess, `${step}Turn`, { id: "one" })
  for (const name of ["rooms", "digest", "standup", "usage", "wakes"]) await call(human, name)
  await call(human, "calls", [
    { operation: "me", input: {} },
    { operation: "show", input: { id: "zzzzzz" } },
  ])
  repo.write("earshot.yaml", "dialogs: remote")
  await call(human, "trust")
  const asking = {
    hook_event_name: "PermissionRequest",
    session_id: "one",
    tool_name: "Bash",
    tool_input: { command: "ls" },
  }
  const inClient = repo.withEnv({ CLAUDE_CODE_SESSION_ID: "one" }).withInput(JSON.stringify(asking))
  const hook = inClient.start("hook", "claude", "--hold")
  const dialog = await vi.waitUntil(
    async () => (await call(human, "status")).pending.find(({ kind }) => kind === "permission"),
    60_000,
  )
  for (const name of ["up", "down"]) await call(local, name, { names: ["claude"] })
  await call(human, "dialog", { id: dialog.id })
  await call(human, "answerDialog", { id: dialog.id, decision: "allow" })
  expect((await hook.ended).stdout).toContain('"behavior":"allow"')
  await call(human, "erase", { message: post.id })
  await call(human, "applySettings", { files: { "earshot.yaml": "name: shop" } })
  for (const name of ["appliedSettings", "audit", "verify", "stop"]) await call(human, name)
  const missing = PUBLIC.filter((name) => !called.has(name))
  expect(missing, 'add a call of each to this test, such as await call(human, "NAME", { its: "input" })').toEqual([])
})

test("its schemas reject a wrong body and a wrong answer", async () => {
  const { tess, named, problemsOf } = await describedTeam()
  const { requestBody, responses } = named("send")
  const refusal = (await tess.post("/v1/messages", { to: "nobody", text: "hi" })).body
  expect(problemsOf(responses.default, refusal)).toBeNull()
  expect(problemsOf(responses[200], refusal)).toContain("required")
  expect(problemsOf(requestBody, { to: "ira", priority: "whenever" })).toContain("priority")
  expect(problemsOf(requestBody, { to: 7, text: "hi" })).toContain("to")
})
