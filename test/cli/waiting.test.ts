import { describe, expect, test } from "vitest"
import { MEMBERS, newRepository } from "../support/cli.js"

const deliveryOf = async (repo, id) => (await repo.json("show", id)).deliveries[0]

describe("wait", () => {
  test("wait sleeps through quiet and passive mail, and brings the quiet mail along with a wake message", async () => {
    const repo = newRepository()
    const waiting = repo.as("tess").start("wait", "--json")
    await repo.untilState("tess", "idle")
    for (const kind of ["heads_up", "ingest", "message"]) await repo.json("send", "tess", kind, "--kind", kind)
    const { status, json } = await waiting.ended
    expect([status, json.messages.map(({ text }) => text)]).toEqual([0, ["heads_up", "message"]])
  })

  test("a wait that times out exits with 3 and takes nothing", async () => {
    const repo = newRepository()
    const { id } = await repo.json("send", "tess", "by the way", "--kind", "heads_up")
    const asJson = await repo.as("tess").run("wait", "--timeout", "100ms", "--json")
    expect([asJson.status, asJson.json.messages]).toEqual([3, []])
    expect(await repo.as("tess").run("wait", "--timeout", "0s")).toMatchObject({ status: 3 })
    expect(await deliveryOf(repo, id)).toMatchObject({ state: "queued" })
  })

  test("a wait goes on across kill -9 and across stop, without undoing the stop", async () => {
    const repo = newRepository()
    const waiting = repo.as("tess").start("wait", "--json")
    await repo.untilState("tess", "idle")
    await repo.killHub()
    await repo.untilState("tess", "idle")
    expect(await repo.json("stop")).toEqual({ stopped: true })
    expect(await repo.json("stop")).toEqual({ stopped: false })
    await repo.json("send", "tess", "after all that")
    expect((await waiting.ended).json.messages).toMatchObject([{ text: "after all that" }])
  })

  test("a killed wait no longer counts as idle, and takes no later mail", async () => {
    const repo = newRepository()
    const waiting = repo.as("tess").start("wait")
    await repo.untilState("tess", "idle")
    await waiting.kill()
    await repo.untilState("tess", expect.not.stringMatching("idle"))
    await repo.json("send", "tess", "for the next reader")
    expect((await repo.as("tess").json("read")).messages).toMatchObject([{ attempt: 1 }])
  })
})

describe("ask", () => {
  test("ask prints the answer and nothing else, passes over a status update, and leaves other mail", async () => {
    const repo = newRepository()
    const asking = repo.as("ralph").start("ask", "tess", "Green?", "--json")
    const [{ id, kind }] = (await repo.as("tess").json("wait")).messages
    await repo.as("tess").json("reply", id, "Running.", "--kind", "status_update")
    await repo.as("ira").json("send", "ralph", "Unrelated.")
    await repo.killHub()
    await repo.as("tess").json("reply", id, "Green.")

    const { status, json } = await asking.ended
    expect([kind, status]).toEqual(["request", 0])
    expect(json).toMatchObject({ from: "tess", text: "Green.", replyTo: id })
    const unread = (await repo.as("ralph").json("inbox")).messages.map(({ text }) => text)
    expect(unread).toContain("Unrelated.")
    expect(unread).not.toContain("Green.")
  })

  test("--timeout exits with 3, names the request, and leaves it open", async () => {
    const repo = newRepository()
    const { status, json } = await repo.run("ask", "tess", "Green?", "--timeout", "100ms", "--json")
    const [{ id }] = (await repo.json("history")).messages
    expect(status).toBe(3)
    expect(JSON.stringify(json.error)).toContain(id)
    expect((await repo.json("show", id)).request.state).toBe("open")
  })

  test("at the deadline ask exits with 3, and the human has an escalation", async () => {
    const repo = newRepository()
    const { status, json } = await repo.as("ralph").run("ask", "tess", "Green?", "--deadline", "200ms", "--json")
    expect([status, json.error.code]).toEqual([3, "timed_out"])
    expect((await repo.json("status")).pending).toMatchObject([{ kind: "escalation" }])
  })

  test("when two ask each other, one stops waiting and says why, and its request stays open", async () => {
    const repo = newRepository()
    const asks = [
      repo.as("ralph").start("ask", "tess", "You first?"),
      repo.as("tess").start("ask", "ralph", "No, you?"),
    ]
    const { status, stderr } = await Promise.race(asks.map(({ ended }) => ended))
    expect([status, stderr]).toEqual([3, expect.stringMatching(/error: .*waiting for/)])
    expect((await repo.json("history")).messages.map(({ request }) => request.state)).toEqual(["open", "open"])
  })
})

describe("watch", () => {
  test("watch --json prints each event on a line, with no gap or repeat across kill -9", async () => {
    const repo = newRepository()
    const watching = repo.start("watch", "--json", "--after", "0")
    const before = await repo.json("send", "tess", "before")
    await expect.poll(watching.stdout).toContain(before.id)
    await repo.killHub()
    await repo.json("send", "tess", "after")
    const { events } = await repo.json("audit")
    await expect
      .poll(() =>
        watching
          .stdout()
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line)),
      )
      .toEqual(events)
  })

  test("without --json, watch shows the conversation from now on, and takes no mail", async () => {
    const repo = newRepository()
    await repo.json("send", "tess", "old news")
    const watching = repo.start("watch")
    await expect.poll(watching.stderr).toContain("Ctrl+C")
    const { id } = await repo.as("tess").json("send", "human", "fresh news")
    await expect.poll(watching.stdout).toContain("│ fresh news")
    expect(watching.stdout()).not.toContain("old news")
    expect(await deliveryOf(repo, id)).toMatchObject({ state: "queued" })
  })
})

describe("a reader that doesn't finish", () => {
  // More than any pipe holds, so the reader is stuck in the middle of writing it.
  const LONG = "a line of the message\n".repeat(45_000)

  async function stuckReader(repo) {
    const { id } = await repo.withInput(LONG).json("send", "tess", "--file", "-")
    const reader = repo.as("tess").start("read", "--json")
    reader.child.stdout.pause()
    await expect.poll(() => deliveryOf(repo, id).then(({ state }) => state)).toBe("delivered")
    return { id, reader }
  }

  test("killed midway, it gets the message again, with a higher attempt", async () => {
    const repo = newRepository(`${MEMBERS}timing: { lease: 2s }\n`)
    const { id, reader } = await stuckReader(repo)
    await reader.kill()
    const [again] = (await repo.as("tess").json("wait")).messages
    expect([again.id, again.attempt, again.text === LONG]).toEqual([id, 2, true])
  })

  test("interrupted with Ctrl+C, it has not confirmed the message", async () => {
    const repo = newRepository()
    const { id, reader } = await stuckReader(repo)
    await reader.kill("SIGINT")
    expect((await repo.as("tess").json("inbox")).messages.map((message) => message.id)).toEqual([id])
  })

  test("when its pipe is closed, it gives the message back at once and prints no stack", async () => {
    const repo = newRepository()
    const { id } = await repo.withInput(LONG).json("send", "tess", "--file", "-")
    expect(await repo.shell("earshot read --as tess | head -1")).toMatchObject({ stderr: "" })
    expect(await deliveryOf(repo, id)).toMatchObject({ state: "queued" })
  })

  test("while it is slow, the message is its alone, and it confirms once it has written all", async () => {
    const repo = newRepository()
    const { id, reader } = await stuckReader(repo)
    expect((await repo.as("tess").json("read")).messages).toEqual([])
    reader.child.stdout.resume()
    expect((await reader.ended).status).toBe(0)
    expect(await deliveryOf(repo, id)).toMatchObject({ state: "read" })
  })
})

test("task wait goes on across kill -9, and its exit status says how the tasks ended", async () => {
  const repo = newRepository()
  for (const title of ["Build", "Ship"]) await repo.json("task", "add", title)
  const inVain = await repo.run("task", "wait", "t1", "--timeout", "50ms", "--json")
  expect(inVain).toMatchObject({ status: 3, json: { tasks: [{ id: "t1", state: "open" }] } })
  expect((await repo.run("task", "wait", "t1", "--timeout", "1s")).stdout).toMatch(/Not finished after 1 s\.\n$/)

  const waiting = repo.as("ralph").start("task", "wait", "t1")
  await repo.untilState("ralph", "working")
  await repo.killHub()
  await repo.json("task", "done", "t1", "--result", "It is built.")
  expect(await waiting.ended).toMatchObject({ status: 0, stdout: expect.stringMatching(/^t1 +done .*It is built/) })

  await repo.json("task", "cancel", "t2")
  expect(await repo.run("task", "wait", "t1", "t2", "--json")).toMatchObject({ status: 1, json: { tasks: [{}, {}] } })
})
