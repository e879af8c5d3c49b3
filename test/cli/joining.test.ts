import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { createServer, request } from "node:http"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { newFolder, newRepository } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"
import { startScript } from "../support/sdk.js"

async function invited(...options: string[]) {
  const team = newRepository()
  return { team, away: newFolder(), ...(await team.json("invite", "lex", ...options)) }
}

const failureOf = async (folder, ...args: string[]) => (await folder.run(...args, "--json")).json.error

test("an agent joins from a folder with no repository, and is routed a question by its profile", async () => {
  const { team, away, invitation } = await invited("--profile", "Knows licences, copyright and patents.")
  expect(await away.json("accept", invitation)).toMatchObject({ name: "lex", human: false })

  const waiting = away.at("notes").start("wait", "--json")
  const asking = team.start("ask", "coordination", "Which licence covers the patents?", "--as", "ralph", "--json")
  const [question] = (await waiting.ended).json.messages
  expect(question.routing).toMatchObject({ responders: ["lex"], reason: expect.stringContaining("in its profile") })
  await away.json("reply", question.id, "Apache 2.0.")
  expect((await asking.ended).json).toMatchObject({ from: "lex", text: "Apache 2.0." })
  expect(away.hubs()).toEqual([])
})

test("a guest's MCP server speaks as the guest, refuses to send the token's file, and stops waiting when the token is revoked", async () => {
  const { team, away, invitation } = await invited()
  await away.json("accept", invitation)
  const { call, failure } = await mcpClient(away, null)
  await call("msg_send", { to: "tess", text: "Hello" })
  expect((await team.json("inbox", "--as", "tess")).messages).toMatchObject([{ from: "lex" }])
  expect(await failure("msg_send", { to: "tess", ref: "file:.earshot/guest.json" })).toContain("can't be sent")

  await call("msg_send", { to: "tess", text: "Findings", report: "# All is well" })
  expect((await team.json("pull", "--as", "tess")).messages[0].ref.value).toMatch(/^findings-\w+\.md$/)

  const overHttp = await mcpClient(team, "ira", { over: "http" })
  for (const [name, waiting] of [
    ["lex", failure("msg_read", { wait: 50 })],
    ["ira", overHttp.failure("msg_read", { wait: 50 })],
  ]) {
    await team.untilState(name, "idle")
    await team.json("token", "revoke", name)
    expect(await waiting).toContain("revoked")
  }
  const { findings } = (await away.run("doctor", "--json")).json
  expect(findings[0]).toMatchObject({ check: "hub", result: "fault", fix: expect.stringContaining("earshot invite") })
})

test("invite prints only the invitation, and says on standard error how to reach a hub that listens on loopback", async () => {
  const team = newRepository()
  const { stdout, stderr } = await team.run("invite", "lex", "--to", "tess", "--kinds", "question,reply_")
  expect([stdout, stderr]).toEqual(["", expect.stringContaining('"reply_" is not a kind of message')])

  const made = await team.run("invite", "lex", "--to", "tess", "--to", "general", "--kinds", "question")
  expect(made.stdout).toMatch(/^esi_\S+\n$/)
  expect(made.stderr).toContain("joins as lex (sends only request, to tess and general)")
  expect(made.stderr).toMatch(/only on this machine.*earshot serve --host 0\.0\.0\.0 --port \d+.*--url/)

  const { notes, url } = await team.json("invite", "lex", "--url", "https://hub.example.invalid")
  expect(url).toBe("https://hub.example.invalid")
  expect(notes.join("\n")).toMatch(/on the team already[\s\S]*Unless a proxy leads there/)
  expect((await team.run("token", "list")).stdout).toMatch(/lex +invitation .* sends only request, to tess and general/)
})

test("an invitation works in one folder only, can be repeated there, and survives pasting", async () => {
  const { away, invitation } = await invited()
  await away
    .withInput(`\ufeffearshot accept "${invitation.slice(0, 50)}\r\n  ${invitation.slice(50)}"\r\n`)
    .json("accept", "-")
  expect((await away.json("accept", invitation, "--profile", "Licences.")).profile).toBe("Licences.")
  const late = newFolder()
  expect((await failureOf(late, "accept", invitation)).message).toContain("has been used already")
  expect(readdirSync(late.path)).toEqual([])
  expect((await failureOf(newFolder(), "accept", invitation.slice(0, -1))).message).toContain("cut short")
  expect((await failureOf(newFolder(), "accept", "hello")).message).toContain("no invitation")
})

test("an acceptance whose answer was lost can be run again", async () => {
  const { team, away, invitation, url } = await invited()
  const droppingProxy = createServer((incoming, outgoing) => {
    const { method, headers } = incoming
    incoming.pipe(request(url + incoming.url, { method, headers }, () => outgoing.destroy()))
  })
  await new Promise((resolve) => droppingProxy.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => void droppingProxy.close())

  const lost = await failureOf(away, "accept", invitation, "--url", `http://127.0.0.1:${droppingProxy.address().port}`)
  expect(lost).toMatchObject({ code: "hub_unreachable", hint: expect.stringContaining("can be tried again") })
  const { tokens } = await team.json("token", "list")
  expect(tokens).toMatchObject([{ member: "lex", type: "token" }])
  expect((await away.json("accept", invitation)).name).toBe("lex")
  expect((await team.json("token", "list")).tokens).toEqual(tokens)
})

test("the credentials are the owner's alone, stay out of commits, and outlast git init, but a copy in a repository counts for nothing", async () => {
  const { away, invitation } = await invited()
  await away.json("accept", invitation)
  const state = join(away.path, ".earshot")
  for (const path of [state, ...readdirSync(state).map((name) => join(state, name))])
    expect(statSync(path).mode & 0o077, path).toBe(0)

  away.initGit()
  expect(away.git("status", "--porcelain")).toBe("")
  expect((await away.json("send", "tess", "Hello")).deliveries).toMatchObject([{ to: "tess" }])

  const clone = newRepository(null)
  clone.write(".earshot/guest.json", readFileSync(join(state, "guest.json")))
  expect((await clone.json("status")).members.map(({ name }) => name)).toEqual(["human"])
})

test("the token is never written through a link that came with the folder", async () => {
  const { away, invitation } = await invited()
  const precious = away.write("../precious.txt", "mine")
  symlinkSync(precious, join(away.at(".earshot").path, "guest.json"))
  await away.json("accept", invitation)
  expect([readFileSync(precious, "utf8"), (await away.json("inbox")).messages]).toEqual(["mine", []])
})

test("a folder's own team is hidden only on purpose, and leave brings it back and ends the token", async () => {
  const { team, invitation } = await invited()
  const own = newRepository("members: [otto]")
  const names = async () => (await own.json("status")).members.map(({ name }) => name)
  await names()
  expect((await failureOf(own, "accept", invitation)).hint).toContain("--force")
  await own.json("accept", invitation, "--force")
  expect(await names()).toContain("lex")

  expect(await own.json("leave")).toMatchObject({ revoked: true })
  expect(await names()).toEqual(["human", "otto"])
  expect((await team.json("token", "list")).tokens).toEqual([])
  expect((await failureOf(own, "leave")).message).toContain("nothing to leave")
})

test("leave keeps the token while the hub can't be told, unless forced, and then leaves nothing behind", async () => {
  const { team, away, invitation } = await invited()
  await away.json("accept", invitation)
  await team.json("stop")
  expect((await failureOf(away, "leave")).hint).toContain("--force")
  expect(existsSync(join(away.path, ".earshot", "guest.json"))).toBe(true)
  expect(await away.json("leave", "--force")).toMatchObject({ revoked: false })
  expect(readdirSync(away.path)).toEqual([])
})

test("a further invitation renews a folder's token, with its limits", async () => {
  const { team, away, invitation } = await invited("--to", "tess")
  await away.json("accept", invitation)
  const [old] = (await team.json("token", "list", "lex")).tokens
  await away.json("accept", (await team.json("invite", "lex", "--replaces", old.id)).invitation)

  const { tokens } = await team.json("token", "list", "lex")
  expect(tokens).toMatchObject([{ to: ["tess"], id: expect.not.stringMatching(old.id) }])
  expect((await failureOf(away, "send", "ira", "Hello")).message).toContain("may write only to tess")
})

test("a folder that moves to another team is told if its old token could not be given up", async () => {
  const [first, second] = [await invited(), await invited()]
  await first.away.json("accept", first.invitation)
  await first.team.json("stop")
  const { stdout } = await first.away.run("accept", second.invitation, "--force")
  expect(stdout).toContain("could not be given up")
})

test("a program can be restarted with the same invitation, but not on another machine", async () => {
  const { team, away, invitation } = await invited()
  const source = `const me = await connect({ invitation: ${JSON.stringify(invitation)}, profile: "Licences." })
    await me.send("tess", "Started")`
  const starts = await Promise.all([1, 2].map(() => startScript(away.as("other"), source).ended))
  starts.push(await startScript(away.at("elsewhere"), source).ended)
  expect(starts.map(({ stderr }) => stderr)).toEqual(["", "", ""])
  expect((await team.json("inbox", "--as", "tess")).messages.map(({ from }) => from)).toEqual(["lex", "lex", "lex"])
  expect((await startScript(newFolder(), source).ended).stderr).toContain("has been used already")
})
