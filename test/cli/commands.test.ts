import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { newRepository } from "../support/cli.js"

const ISO_TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/)
const texts = ({ messages }) => messages.map(({ text }) => text)

describe("with --json", () => {
  test("every option of send reaches the message, and receipt and message have the promised shapes", async () => {
    const repo = newRepository()
    repo.write("a:b.ts", "")
    const options = "--kind request --priority high --subject Build --ref file:a:b.ts --tag ci --tag red --deadline 1h"
    const receipt = await repo.json(
      "send",
      "tess,ira",
      "Look.",
      ...options.split(" "),
      "--data",
      '{"n":1}',
      "--as",
      "ralph",
    )
    expect(receipt).toMatchObject({
      duplicate: false,
      event: expect.any(Number),
      route: "multicast",
      deliveries: ["tess", "ira"].map((to) => ({ to, mode: "wake", state: "queued" })),
      notes: expect.any(Array),
    })
    const shown = await repo.json("show", receipt.id)
    expect(shown).toMatchObject({
      id: receipt.id,
      from: "ralph",
      to: ["tess", "ira"],
      kind: "request",
      priority: "high",
      subject: "Build",
      text: "Look.",
      data: { n: 1 },
      ref: { type: "file", value: "a:b.ts" },
      tags: ["ci", "red"],
      thread: receipt.id,
      replyTo: null,
      requiresResponse: true,
      sentAt: ISO_TIME,
      via: "script",
      request: { state: "open", deadline: ISO_TIME },
    })
    expect(Date.parse(shown.request.deadline) - Date.parse(shown.sentAt)).toBe(3_600_000)
  })

  test("a key sends once, and is refused with other content", async () => {
    const repo = newRepository()
    const first = await repo.json("send", "tess", "once", "--key", "k")
    expect(await repo.json("send", "tess", "once", "--key", "k")).toMatchObject({ id: first.id, duplicate: true })
    expect((await repo.run("send", "tess", "twice", "--key", "k", "--json")).json.error.code).toBe("key_reused")
    expect(texts(await repo.json("history"))).toEqual(["once"])
  })

  test("inbox takes nothing, read takes wake and quiet mail, and pull takes passive mail", async () => {
    const repo = newRepository()
    const tess = repo.as("tess")
    for (const kind of ["message", "heads_up", "ingest"]) await repo.json("send", "tess", kind, "--kind", kind)
    expect(texts(await tess.json("inbox"))).toEqual(["message", "heads_up", "ingest"])
    expect((await tess.json("read", "--limit", "1")).messages).toMatchObject([{ text: "message", attempt: 1 }])
    expect(texts(await tess.json("read"))).toEqual(["heads_up"])
    expect(texts(await tess.json("pull"))).toEqual(["ingest"])
    expect(await tess.json("inbox")).toMatchObject({ messages: [], next: null })
  })

  test("what is withdrawn or replaced never appears", async () => {
    const repo = newRepository()
    const [first, second] = [await repo.json("send", "tess", "first"), await repo.json("send", "tess", "second")]
    expect((await repo.json("withdraw", first.id)).deliveries).toMatchObject([{ to: "tess", state: "withdrawn" }])
    await repo.json("send", "tess", "third", "--replaces", second.id)
    expect(texts(await repo.as("tess").json("read"))).toEqual(["third"])
  })

  test("history and search page from the newest, and history narrows to a member or a pair", async () => {
    const repo = newRepository()
    await repo.as("ralph").json("send", "tess", "build one")
    await repo.as("tess").json("send", "ralph", "build two")
    await repo.as("tess").json("send", "ira", "build three")
    for (const command of [["history"], ["search", "build"]]) {
      const page = await repo.json(...command, "--limit", "2")
      expect(texts(page)).toEqual(["build three", "build two"])
      const last = await repo.json(...command, "--cursor", page.next)
      expect([texts(last), last.next]).toEqual([["build one"], null])
    }
    expect(texts(await repo.json("history", "ira"))).toEqual(["build three"])
    expect(texts(await repo.json("history", "tess", "ralph"))).toEqual(["build two", "build one"])
    expect(texts(await repo.json("search", "build", "two"))).toEqual(["build two"])
  })

  test("join, rename and retire print the member, and status lists it with its mail", async () => {
    const repo = newRepository(null)
    const joined = await repo.json("join", "Zoë", "--role", "tester", "--group", "qa", "--group", "night")
    expect(joined).toMatchObject({ name: "Zoë", role: "tester", unread: 0, activity: null })
    expect(joined.groups).toEqual(expect.arrayContaining(["qa", "night"]))
    await repo.json("send", "@ZOË", "hello")
    expect(await repo.json("rename", "zoë", "美咲")).toMatchObject({ name: "美咲", unread: 1 })
    expect(await repo.json("status")).toMatchObject({ pending: [], relationships: [{ from: "human", to: "美咲" }] })
    expect(texts(await repo.as("美咲").json("read"))).toEqual(["hello"])
    expect(await repo.json("retire", "美咲")).toMatchObject({ state: "retired" })
  })

  test("pause and resume print whether the member is paused", async () => {
    const repo = newRepository()
    expect(await repo.json("pause", "tess")).toMatchObject({ paused: true })
    expect(await repo.json("resume", "tess")).toMatchObject({ paused: false })
  })

  test("init writes settings that load, and never overwrites them", async () => {
    const repo = newRepository(null)
    const { path } = await repo.json("init")
    expect(path).toBe(join(repo.path, "earshot.yaml"))
    expect((await repo.json("status")).members).toHaveLength(1)
    repo.write("earshot.yaml", "members: [sam]\n")
    await repo.json("init")
    expect(readFileSync(path, "utf8")).toBe("members: [sam]\n")
  })

  test("audit lists by tag, and verify knows an earlier head from one that was never there", async () => {
    const repo = newRepository()
    const { id, event } = await repo.json("send", "tess", "tagged", "--tag", "gdpr")
    const { head, count, ok } = await repo.json("audit", "verify")
    expect([ok, count]).toEqual([true, event])
    await repo.json("send", "tess", "plain")
    expect((await repo.json("audit", "--tag", "gdpr")).events).toMatchObject([{ seq: event, message: id }])
    expect(await repo.json("audit", "verify", "--head", head)).toMatchObject({ ok: true })
    const unknown = await repo.run("audit", "verify", "--head", "0123456789abcdef".repeat(4), "--json")
    expect([unknown.status, unknown.json.ok]).toEqual([1, false])
  })

  test("--as wins over EARSHOT_AS, which wins over human", async () => {
    const repo = newRepository()
    await repo.json("send", "ira", "a")
    await repo.as("tess").json("send", "ira", "b")
    await repo.as("tess").json("send", "ira", "c", "--as", "ralph")
    expect((await repo.json("history")).messages.map(({ from }) => from)).toEqual(["ralph", "tess", "human"])
  })
})

describe("for a person", () => {
  test("each command says what happened, in words and without colour in a pipe", async () => {
    const repo = newRepository()
    const { id } = await repo.json("send", "human", "Ship on Friday?", "--kind", "request", "--as", "ralph")
    const mine = await repo.json("send", "ira", "oops")
    const session = [
      ["init", /earshot\.yaml is there already/],
      ["join sam --role writer", /^sam is on the team \(writer\)/],
      ["rename sam samuel", /sam is now samuel/],
      ["send tess Hello --kind request", /^\w+ queued for tess \(offline.*\)\. Answer due by .*\d\d:\d\d\./],
      ["status", /tess +tester +offline.*1 unread[\s\S]*Needs you[\s\S]*Ship on Friday\?/],
      ["inbox", /ralph → human.*needs an answer.*\n│ Ship on Friday\?/],
      ["read", /│ Ship on Friday\?/],
      ["read", /^No new mail/],
      ["pull", /^No passive/],
      [`reply ${id} Monday`, /for ralph/],
      ["wait --as ralph", /│ Monday/],
      [`show ${id}`, /human +wake +answered/],
      [`withdraw ${mine.id}`, /is withdrawn\. Nobody had read it/],
      ["history ralph", /Friday[\s\S]*Monday/],
      ["search friday", /│ Ship on Friday\?/],
      ["search tuesday", /^No message/],
      ["pause", /^Paused: all agents/],
      ["resume", /^Resumed/],
      ["token create samuel", /^EARSHOT_URL=http.*\nEARSHOT_TOKEN=\S+\n$/],
      ["token revoke samuel", /^Revoked 1 token of samuel/],
      ["retire samuel", /^samuel has retired/],
      ["audit", new RegExp(`message\\.sent +${id} +by ralph`)],
      ["audit verify", /^The log is whole/],
      ["info", /at http:\/\/127\.0\.0\.1:\d+/],
      ["stop", /has stopped/],
      ["stop", /^No hub was running/],
    ]
    for (const [line, wording] of session) {
      const { status, stdout, stderr } = await repo.run(...line.split(" "))
      expect
        .soft({ status, stdout, stderr }, line)
        .toEqual({ status: 0, stdout: expect.stringMatching(wording), stderr: "" })
      expect.soft(stdout, line).not.toMatch(/undefined|\[object|NaN|\bnull\b/)
      expect.soft(stdout, line).not.toContain("\x1b")
    }
  })

  test("an escalation shows its options, and the number of one comes back as the answer", async () => {
    const repo = newRepository()
    const options = ["--option", "Ship now", "--option", "Wait a day", "--recommend", "Wait a day"]
    const { id } = await repo.as("tess").json("send", "human", "Two tests fail.", "--kind", "escalation", ...options)
    expect((await repo.run("show", id)).stdout).toContain("2. Wait a day (recommended)")
    await repo.json("reply", id, "2")
    expect(texts(await repo.as("tess").json("read"))).toEqual(["Wait a day"])
  })
})
