import { ListTasksRequest, ListTasksResponse } from "@a2a-js/sdk"
import { expect, test } from "vitest"
import { a2aTeam, inboxOf, nextMail, officialClient, reply } from "./support.js"

const agentMessage = (text) => ({ role: "ROLE_AGENT", parts: [{ text }] })

test("the official client completes a task, and the answer doesn't come again as mail", async () => {
  const { toTess, tess, ralph } = await a2aTeam()
  const asking = toTess.ask("Does the build pass?", { metadata: { earshot: { priority: "HIGH", subject: "Build" } } })
  const request = await nextMail(tess)
  expect(request).toMatchObject({ from: "ralph", kind: "request", priority: "high", subject: "Build", via: "api" })
  await reply(tess, request.id, "All 12 pass.\n", { data: { passed: 12 } })

  expect(await asking).toMatchObject({
    id: request.id,
    contextId: request.thread,
    status: { state: "TASK_STATE_COMPLETED" },
    artifacts: [{ parts: [{ text: "All 12 pass.\n" }, { data: { passed: 12 } }] }],
    history: [{ role: "ROLE_USER" }, { role: "ROLE_AGENT" }],
  })
  expect(await inboxOf(ralph)).toEqual([])
  expect((await toTess.get(request.id, { historyLength: 0 })).history).toBeUndefined()
  expect((await toTess.get(request.id, { historyLength: 1 })).history).toMatchObject([{ role: "ROLE_AGENT" }])
})

test("a stream tells each step as it happens, and ends with the answer", async () => {
  const { toTess, tess, ralph } = await a2aTeam()
  const next = toTess.stream("Run the suite.")
  expect(await next()).toMatchObject({ task: { status: { state: "TASK_STATE_SUBMITTED" } } })
  const { id } = await nextMail(tess)
  expect(await next()).toMatchObject({ statusUpdate: { taskId: id, status: { state: "TASK_STATE_WORKING" } } })
  await reply(tess, id, "Half of them have run.", { kind: "status_update" })
  expect((await next()).statusUpdate.status.message).toMatchObject(agentMessage("Half of them have run."))
  await reply(tess, id, "Two fail.")
  expect(await next()).toMatchObject({ artifactUpdate: { artifact: { parts: [{ text: "Two fail." }] } } })
  expect(await next()).toMatchObject({ statusUpdate: { status: { state: "TASK_STATE_COMPLETED" } } })
  expect(await next()).toBeNull()
  expect(await inboxOf(ralph)).toEqual([])
  await expect(toTess.subscribe(id)()).rejects.toMatchObject({ name: "UnsupportedOperationError" })
})

test("a task outlives its caller's connection and kill -9 of the hub", async () => {
  const { toTess, tess, repo } = await a2aTeam()
  const hangUp = new AbortController()
  const { id } = (await toTess.stream("Run the suite.", { signal: hangUp.signal })()).task
  hangUp.abort()
  await repo.killHub()
  await repo.json("info")

  const next = toTess.subscribe(id)
  expect(await next()).toMatchObject({ task: { id, status: { state: "TASK_STATE_SUBMITTED" } } })
  await reply(tess, id, "Two fail.")
  expect(await next()).toMatchObject({ artifactUpdate: { artifact: { parts: [{ text: "Two fail." }] } } })
})

test("an answer that no call has shown stays in the inbox", async () => {
  const { toTess, tess, ralph } = await a2aTeam()
  const hangUp = new AbortController()
  const { id } = (await toTess.stream("Run the suite.", { signal: hangUp.signal })()).task
  hangUp.abort()
  await toTess.get(id)
  await reply(tess, id, "Two fail.")
  await toTess.client.listTasks(ListTasksRequest.fromJSON({}))
  expect(await inboxOf(ralph)).toMatchObject([{ text: "Two fail." }])
})

test("cancelling withdraws the request, ends its stream and tells who had it", async () => {
  const { toTess, tess } = await a2aTeam()
  const { id } = await toTess.start("Deploy.")
  await nextMail(tess)
  const next = toTess.subscribe(id)
  await next()
  expect((await toTess.cancel(id)).status.state).toBe("TASK_STATE_CANCELED")
  expect((await toTess.cancel(id)).status.state).toBe("TASK_STATE_CANCELED")
  expect((await next()).statusUpdate.status.state).toBe("TASK_STATE_CANCELED")
  expect((await nextMail(tess)).text).toContain(`ralph withdrew ${id}`)

  const done = await toTess.start("Test.")
  await reply(tess, done.id, "Two fail.")
  await expect(toTess.cancel(done.id)).rejects.toMatchObject({ name: "TaskNotCancelableError" })
  await expect(toTess.start("More.", { taskId: done.id })).rejects.toMatchObject({ name: "UnsupportedOperationError" })
})

test("a rejection rejects the task, a missed deadline fails it, and a late answer still completes it", async () => {
  const { toTess, tess } = await a2aTeam()
  const { id } = await toTess.start("Deploy.")
  await reply(tess, id, "Not on a Friday.", { kind: "rejection" })
  expect((await toTess.get(id)).status).toMatchObject({
    state: "TASK_STATE_REJECTED",
    message: agentMessage("Not on a Friday."),
  })

  const late = await toTess.ask("Quick!", { metadata: { earshot: { deadline: "50ms" } } })
  expect(late.status).toMatchObject({
    state: "TASK_STATE_FAILED",
    message: agentMessage(expect.stringContaining("tess hasn't been handed it yet")),
  })
  await reply(tess, late.id, "Here it is: 42.")
  expect((await toTess.get(late.id)).artifacts).toMatchObject([{ parts: [{ text: "Here it is: 42." }] }])
})

test("only the answer of the member that was asked completes a task", async () => {
  const { toTess, tess, ira } = await a2aTeam("rules:\n  - when: { to: tess }\n    then: { copy: ira }\n")
  const { id } = await toTess.start("How many fail?")
  await nextMail({ post: (path, body) => ira.post(path, { ...body, wait: undefined }) })
  await reply(ira, id, "I would guess nine.")
  expect((await toTess.get(id)).status.state).toBe("TASK_STATE_SUBMITTED")
  await reply(tess, id, "Two fail.")
  await reply(tess, id, "And one is skipped.")
  expect((await toTess.get(id)).artifacts).toMatchObject([{ parts: [{ text: "Two fail." }] }])
})

test("a question in reply asks for input, and the task goes on with it", async () => {
  const { toTess, tess } = await a2aTeam()
  const asking = toTess.ask("Run the suite.")
  const { id } = await nextMail(tess)
  await reply(tess, id, "On which branch?", { kind: "question", options: ["main", "next"] })
  expect((await asking).status).toMatchObject({
    state: "TASK_STATE_INPUT_REQUIRED",
    message: agentMessage("On which branch?\n1. main\n2. next"),
  })

  const input = { taskId: id, messageId: "branch" }
  await toTess.start("next", input)
  const resumed = toTess.ask("next", input)
  const choice = await nextMail(tess)
  expect(choice).toMatchObject({ choice: "next", requiresResponse: true })
  await toTess.start("Skip the slow ones.", { taskId: id })
  expect(await nextMail(tess)).toMatchObject({ text: "Skip the slow ones.", requiresResponse: false })
  await reply(tess, choice.id, "Two fail on next.")
  const task = await resumed
  expect(task).toMatchObject({ id, artifacts: [{ parts: [{ text: "Two fail on next." }] }] })
  expect(task.history).toHaveLength(5)
})

test.each(["next", "2", "NEXT"])("the input %j can be sent again, also after the task has ended", async (text) => {
  const { toTess, tess } = await a2aTeam()
  const { id } = await toTess.start("Run the suite.")
  await nextMail(tess)
  await reply(tess, id, "On which branch?", { kind: "question", options: ["main", "next"] })
  const input = { taskId: id, messageId: "branch" }
  await toTess.start(text, input)
  expect((await toTess.start(text, input)).id).toBe(id)
  await expect(toTess.start("1", input)).rejects.toThrow("this messageId was used for another")

  await reply(tess, (await nextMail(tess)).id, "Two fail on next.")
  expect(await toTess.ask(text, input)).toMatchObject({ id, artifacts: [{ parts: [{ text: "Two fail on next." }] }] })
  for (const other of ["1", "Run the suite.", [{ text }, { data: { a: 1 } }]])
    await expect(toTess.start(other, { taskId: id })).rejects.toThrow("has ended")
  expect(await inboxOf(tess)).toEqual([])
})

test("cancelling a task that waits for input ends the member's question too", async () => {
  const { toTess, tess } = await a2aTeam()
  const { id } = await toTess.start("Run the suite.")
  const question = await reply(tess, id, "On which branch?", { kind: "question" })
  expect((await toTess.cancel(id)).status.state).toBe("TASK_STATE_CANCELED")
  expect((await tess.get(`/v1/messages/${question.id}`)).body.request.state).toBe("answered")
})

test.each([undefined, "My Chat/ü^a%41"])("a context is a thread, and a repeat sends nothing (%s)", async (chosenId) => {
  const { toTess, tess, ira, url } = await a2aTeam()
  const firstIds = { messageId: "one", contextId: chosenId }
  const first = await toTess.start("Run the suite.", firstIds)
  const { contextId } = first
  expect(contextId).toBe(chosenId ?? first.id)
  const second = await toTess.start("And the linter.", { messageId: "two", contextId })
  expect(second.contextId).toBe(contextId)

  expect((await toTess.start("Run the suite.", firstIds)).id).toBe(first.id)
  expect((await toTess.start("And the linter.", { messageId: "two", contextId })).id).toBe(second.id)
  await expect(toTess.start("Something else.", firstIds)).rejects.toThrow("this messageId was used for another")
  expect((await inboxOf(tess)).map(({ thread }) => thread)).toEqual([first.id, first.id])
  expect((await toTess.get(first.id)).history).toHaveLength(1)

  const others = await (await officialClient(url, "tess", ira.token)).start("Mine.", { contextId })
  expect(others.contextId).toBe(contextId)
  expect((await ira.get(`/v1/messages/${others.id}`)).body.thread).toBe(others.id)
})

test("text, data, an address and a file go both ways", async () => {
  const { toTess, tess } = await a2aTeam()
  const bytes = Buffer.from([0, 255, 128]).toString("base64")
  const parts = [{ text: "One" }, { data: { a: 1 } }, { text: "Two" }, { data: [2] }, { raw: bytes, filename: "a.bin" }]
  const { id } = await toTess.start(parts)
  expect(await nextMail(tess)).toMatchObject({ text: "One\n\nTwo", data: [{ a: 1 }, [2]], ref: { value: "a.bin" } })
  expect((await tess.get(`/v1/messages/${id}/snapshot`)).body.content).toBe(bytes)
  await reply(tess, id, "Mended.", { ref: "file:b.bin", snapshot: { base64: bytes } })
  expect((await toTess.get(id)).artifacts[0].parts.at(-1)).toMatchObject({ raw: bytes, filename: "b.bin" })

  const linked = await toTess.start([{ url: "https://example.com/a" }])
  expect((await nextMail(tess)).ref).toEqual({ type: "url", value: "https://example.com/a" })
  await reply(tess, linked.id, "Moved.", { ref: "https://example.com/b" })
  expect((await toTess.get(linked.id)).artifacts[0].parts).toEqual([
    { text: "Moved." },
    { url: "https://example.com/b" },
  ])

  await expect(toTess.start([{ raw: bytes }, { raw: bytes }])).rejects.toThrow("one file or url")
  await expect(toTess.start([{ raw: Buffer.alloc(2 ** 20 + 1).toString("base64") }])).rejects.toThrow("1,048,576 bytes")
  await expect(toTess.start([])).rejects.toThrow("the message is empty")
  expect(await inboxOf(tess)).toEqual([])
})

test("tasks are listed by page, state and context", async () => {
  const { toTess, tess, ralph } = await a2aTeam()
  const list = async (params) =>
    ListTasksResponse.toJSON(await toTess.client.listTasks(ListTasksRequest.fromJSON(params)))
  const tasks = [await toTess.start("One"), await toTess.start("Two"), await toTess.start("Three")]
  await ralph.post("/v1/messages", { to: "ira", kind: "request", text: "Not for tess." })
  await reply(tess, tasks[0].id, "Two fail.")

  const first = await list({ pageSize: 2 })
  const second = await list({ pageSize: 2, pageToken: first.nextPageToken })
  expect([first.totalSize, second.nextPageToken]).toEqual([3, undefined])
  expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual([0, 2, 1].map((index) => tasks[index].id))
  expect(first.tasks[0].artifacts).toBeUndefined()
  expect((await list({ status: "TASK_STATE_COMPLETED", includeArtifacts: true })).tasks).toMatchObject([
    { artifacts: [{ parts: [{ text: "Two fail." }] }] },
  ])
  expect((await list({ contextId: tasks[1].contextId })).tasks).toMatchObject([{ id: tasks[1].id }])
  expect((await list({ statusTimestampAfter: "2999-01-01T00:00:00Z" })).tasks).toBeUndefined()
  await expect(list({ pageToken: "soon" })).rejects.toThrow("not the nextPageToken")
})

test("a client that polls for changes sees each, also those that no message brings", async () => {
  const { toTess, tess } = await a2aTeam()
  const [{ id }] = [await toTess.start("One"), await toTess.start("This one never changes")]
  const changedBy = async (change) => {
    const before = Date.now()
    await expect.poll(() => Date.now(), { interval: 1 }).toBeGreaterThan(before)
    const request = ListTasksRequest.fromJSON({ statusTimestampAfter: new Date().toISOString() })
    await change()
    const { tasks = [] } = ListTasksResponse.toJSON(await toTess.client.listTasks(request))
    return tasks.map((task) => (task.id === id ? task.status.state.replace("TASK_STATE_", "") : task.id))
  }
  const take = () => tess.post("/v1/inbox/take", { limit: 1 })
  expect(await changedBy(take)).toEqual(["WORKING"])
  expect(await changedBy(() => tess.post("/v1/inbox/release", { ids: [id] }))).toEqual(["SUBMITTED"])
  await take()
  expect(await changedBy(() => tess.post("/v1/inbox/ack", { ids: [id] }))).toEqual([])
  const answer = await reply(tess, id, "Two fail.")
  expect(await changedBy(() => tess.post(`/v1/messages/${answer.id}/withdraw`))).toEqual(["WORKING"])
  expect(await changedBy(() => toTess.cancel(id))).toEqual(["CANCELED"])
})

test("a task is listed however much mail its sender has had since", async () => {
  const { toTess, tess, ralph } = await a2aTeam("limits: { chain: 0 }\n")
  const { id } = await toTess.start("One")
  await reply(tess, id, "Two fail.")
  const note = { operation: "send", input: { to: "ira", kind: "ingest", text: "A note." } }
  expect((await ralph.post("/v1/calls", Array(1000).fill(note))).body.filter(({ result }) => result)).toHaveLength(1000)
  const { tasks } = ListTasksResponse.toJSON(await toTess.client.listTasks(ListTasksRequest.fromJSON({})))
  expect(tasks).toMatchObject([{ id, status: { state: "TASK_STATE_COMPLETED" } }])
})
