import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { hostedTeam, KEY, script, setVariables } from "../../../../test/support/hosted.js"
import { refusal, texts } from "../../../../test/support/team.js"
import { isRunning } from "../../../core/processes.js"

const withBot = (run, { dialect = "sqlite", isTrusted = true, ...more } = {}) =>
  hostedTeam(dialect, { members: { bot: { run }, tess: {} }, ...more }, { isTrusted })

/** A program that starts a child in its own group and one in another, which both ignore SIGTERM, and then waits. */
const IGNORES_SIGTERM = `
const { spawn } = require("child_process")
const source = 'process.on("SIGTERM", () => {}); console.log("ready"); setInterval(() => {}, 1000)'
const children = [false, true].map((detached) => spawn(process.execPath, ["-e", source], { detached }))
if (fs.existsSync("pids")) { for (const child of children) child.kill("SIGKILL"); console.log("second try") }
else Promise.all(children.map((child) => require("events").once(child.stdout, "data"))).then(() => {
  fs.writeFileSync("draft", JSON.stringify([process.pid, ...children.map(({ pid }) => pid)])); fs.renameSync("draft", "pids")
})`

async function pidsIn(root) {
  await expect.poll(() => existsSync(join(root, "pids"))).toBe(true)
  return JSON.parse(readFileSync(join(root, "pids"), "utf8"))
}

onEachDatabase((dialect) => {
  test("a program's output answers each request, one at a time and in order", async () => {
    const team = await withBot({ command: "tr a-z A-Z" }, { dialect })
    const asked = await Promise.all(["one", "two", "three"].map((text) => team.tess.request("bot", text)))
    expect(await team.turnsEnded(3)).toEqual(["done", "done", "done"])
    const answers = await team.tess.read()
    expect(answers).toMatchObject(
      ["ONE", "TWO", "THREE"].map((text, index) => ({ text, from: "bot", replyTo: asked[index].id })),
    )
    expect(await team.member("bot")).toMatchObject({
      state: "idle",
      unread: 0,
      wakes: 3,
      hosted: { by: "command", tokens: null },
    })
  })

  test("a failure is retried with back-off, then set aside with its cause, and other mail goes on", async () => {
    const command = script(
      `if (/bad/.test(input)) { console.error("no such table"); process.exit(3) } console.log("fine")`,
    )
    const team = await withBot({ command, tries: 3 }, { dialect })
    const bad = await team.tess.request("bot", "bad")
    await team.turnsEnded(1)
    const good = await team.tess.request("bot", "good")
    expect(good.deliveries[0].absence).toBe(
      "to be tried again in 2 s, since its program exited with status 3; try earshot resume bot",
    )
    expect(await team.tess.states(bad.id)).toEqual({ bot: "queued" })

    await team.clock.advance("2s")
    await team.turnsEnded(2)
    await team.clock.advance("9s")
    expect(await team.turnsEnded(2)).toHaveLength(2)
    await team.clock.advance("1s")
    expect(await team.turnsEnded(4)).toEqual(["failed", "failed", "failed", "done"])

    expect(await team.tess.states(bad.id)).toEqual({ bot: "set_aside" })
    const [escalation, ...others] = await team.pending()
    expect(others).toEqual([])
    expect((await team.human.show(escalation.id)).text).toMatch(
      /3 times, since its program exited with status 3\.\n\| no such table/,
    )
    const notices = texts(await team.tess.read())
    expect(notices).toEqual([expect.stringMatching(/timed out: bot failed on it 3 times/), "fine"])
    expect((await refusal(team.answerTo(bad.id, team.tess))).message).toBe(
      `bot failed on request ${bad.id}, which was set aside.`,
    )
    expect(notices.join()).not.toContain("no such table")
  })

  test("a hub that stops leaves no process, and the next one answers the mail", async () => {
    const team = await withBot({ command: script(IGNORES_SIGTERM) }, { dialect })
    const { id } = await team.human.request("bot", "Go")
    const pids = await pidsIn(team.root)
    expect(await team.member("bot")).toMatchObject({ state: "working" })
    await team.restart()
    expect(pids.filter(isRunning)).toEqual([])
    expect((await team.answerTo(id)).text).toBe("second try")
    expect(await team.turnsEnded(2)).toEqual(["put_off", "done"])
  })
})

test("nothing runs before it is trusted, and an edit takes the trust away", async () => {
  const team = await withBot({ command: "cat" }, { isTrusted: false })
  const receipt = await team.human.request("bot", "Echo")
  expect(receipt.notes).toEqual(["bot is not trusted yet: earshot trust lets the hub run it."])
  expect(await team.member("bot")).toMatchObject({ state: "offline", hosted: { hindrance: { code: "untrusted" } } })
  expect(await team.pending()).toMatchObject([
    { id: "members.bot.run", summary: expect.stringContaining("runs `cat`") },
  ])
  expect(await team.turnsEnded(0)).toEqual([])

  await team.human.call("trust", {})
  expect((await team.answerTo(receipt.id)).text).toBe("Echo")
  team.editSettings("members: { bot: { run: { command: cat -n } } }")
  await team.human.request("bot", "Again")
  expect(await team.turnsEnded(1)).toEqual(["done"])
})

test("the time limit ends the whole process tree", async () => {
  const team = await withBot({ command: script(IGNORES_SIGTERM), timeout: "3m", tries: 1 })
  await team.human.request("bot", "Go")
  const pids = await pidsIn(team.root)
  // Longer than a lease, which is renewed meanwhile.
  await team.clock.advance("179s")
  expect(await team.turnsEnded(0)).toEqual([])
  await team.clock.advance("1s")
  expect(await team.turnsEnded(1)).toEqual(["failed"])
  expect(pids.filter(isRunning)).toEqual([])
  expect((await team.pending())[0].summary).toContain("longer than its timeout of 3 min")
})

test.for([
  ["its mail is withdrawn", (team, id) => team.human.withdraw(id)],
  ["the trust is revoked", (team) => team.human.call("trust", { revoke: true })],
  ["it is retired", (team) => team.human.call("retire", { name: "bot" })],
])("a program is ended when %s", async ([, end]) => {
  const team = await withBot({
    command: script(
      `fs.writeFileSync("draft", JSON.stringify([process.pid])); fs.renameSync("draft", "pids"); setInterval(() => {}, 1000)`,
    ),
  })
  const { id } = await team.human.request("bot", "Go")
  const pids = await pidsIn(team.root)
  await end(team, id)
  expect(await team.turnsEnded(1)).toEqual(["put_off"])
  expect(pids.filter(isRunning)).toEqual([])
})

test("a background process neither holds up the answer nor outlives the turn", async () => {
  const team = await withBot({ command: ["sh", "-c", "sleep 600 & echo $!"] })
  const { text } = await team.answerTo((await team.human.request("bot", "Go")).id)
  expect(isRunning(Number(text))).toBe(false)
})

test("endless output ends at the limit", async () => {
  const team = await withBot({ command: "yes", output: "10k", tries: 1 })
  await team.human.request("bot", "Go")
  await team.turnsEnded(1)
  expect((await team.pending())[0].summary).toContain("more than its output limit of 10,000 bytes")
})

test("a program that isn't there is reported at once, keeps its mail, and is tried again on resume", async () => {
  const team = await withBot({ command: "./answer.sh" })
  const { id } = await team.human.request("bot", "Go")
  await team.turnsEnded(1)
  expect(await team.pending()).toMatchObject([
    { summary: expect.stringContaining('its program "./answer.sh" was not found') },
  ])
  writeFileSync(join(team.root, "answer.sh"), "#!/bin/sh\necho here\n", { mode: 0o755 })
  await team.human.call("resume", { name: "bot" })
  expect((await team.answerTo(id)).text).toBe("here")
  expect(await team.pending()).toEqual([])
})

test("a program gets only the variables that its entry names, and a key that it prints is hidden", async () => {
  setVariables({ OWN_TOKEN: KEY, ANTHROPIC_API_KEY: "sk-of-somebody-else", EARSHOT_TOKEN: "es_other" })
  const command = script(
    `console.log(JSON.stringify(process.env)); console.error(process.env.OWN_TOKEN); process.exitCode = Number(/fail/.test(input))`,
  )
  const team = await withBot({ command, env: ["OWN_TOKEN", "MODE=fast"], tries: 1 })
  const { id } = await team.tess.request("bot", "Go")
  const variables = JSON.parse((await team.answerTo(id, team.tess)).text)
  expect(variables).toMatchObject({
    OWN_TOKEN: "[$OWN_TOKEN]",
    MODE: "fast",
    EARSHOT_AS: "bot",
    EARSHOT_FROM: "tess",
    EARSHOT_ID: id,
  })
  expect(Object.keys(variables)).not.toContain("ANTHROPIC_API_KEY")
  expect(Object.keys(variables)).not.toContain("EARSHOT_TOKEN")
  await team.tess.request("bot", "fail")
  await team.turnsEnded(2)
  expect(JSON.stringify(await team.all())).toMatch(/\| \[\$OWN_TOKEN\]/)
  expect(JSON.stringify(await team.all())).not.toContain(KEY)
})

test("quiet mail and the hub's notices start nothing, and come along only as JSON", async () => {
  const team = await hostedTeam("sqlite", {
    members: { plain: { run: { command: "cat" } }, full: { run: { command: "cat", input: "json" } } },
  })
  await team.human.send("plain,full", "By the way", { kind: "heads_up" })
  expect(await team.turnsEnded(0)).toEqual([])
  const { id } = await team.human.send("plain,full", "$(touch x); `id`")
  await team.turnsEnded(2)
  const answers = Object.fromEntries((await team.human.read()).map(({ from, text }) => [from, text]))
  expect(answers.plain).toBe("$(touch x); `id`")
  expect(JSON.parse(answers.full)).toMatchObject({ id, from: "human", earlier: [{ text: "By the way" }] })
  expect([(await team.member("plain")).unread, (await team.member("full")).unread]).toEqual([1, 0])
  await team.human.withdraw(id)
  expect(await team.turnsEnded(2)).toHaveLength(2)
})

test("two programs that answer everything don't answer each other's answers", async () => {
  const run = { command: "echo Anything else?" }
  const team = await hostedTeam("sqlite", { members: { a: { run }, b: { run } } })
  await team.as("a").send("b", "Hello")
  expect(await team.turnsEnded(2)).toEqual(["done", "done"])
  expect(texts(await team.all())).toEqual(["Hello", "Anything else?"])
})

test("a question in a room is answered there, and a pause holds it", async () => {
  const team = await withBot({ command: "true" })
  await team.human.call("pause", {})
  const { id } = await team.human.send("general", "@bot are the backups done?")
  expect(await team.turnsEnded(0)).toEqual([])
  await team.human.call("resume", {})
  expect(await team.answerTo(id)).toMatchObject({ room: "general", text: "(It finished, and gave no output.)" })
})

test("an answer that a rule refuses is escalated, and the program isn't run again", async () => {
  const team = await withBot(
    { command: "echo the password" },
    { rules: [JSON.parse('{"when":{"contains":"password"},"then":{"deny":"no secrets"}}')] },
  )
  await team.human.request("bot", "Go")
  await team.turnsEnded(1)
  await team.clock.advance("1h")
  expect(await team.turnsEnded(1)).toEqual(["failed"])
  expect((await team.human.show((await team.pending())[0].id)).text).toMatch(/answer was refused.*no secrets/s)
})

test("a bare acknowledgement of a request is escalated, and the program isn't run again", async () => {
  const team = await withBot({ command: "echo Received." })
  const { id } = await team.tess.request("bot", "Go")
  await team.turnsEnded(1)
  expect(await team.tess.states(id)).toEqual({ bot: "set_aside" })
  expect(texts(await team.tess.read())).toEqual([expect.stringContaining("it only acknowledged the request")])
  expect((await team.human.show((await team.pending())[0].id)).text).toContain("| Received.")
  await team.tess.send("bot", "This needs no answer")
  expect(await team.turnsEnded(2)).toEqual(["failed", "done"])
})

test("a key that its entry sets is hidden too, and no other value is", async () => {
  const command = script("console.log(process.env.OWN_TOKEN, process.env.MODE)")
  const team = await withBot({ command, env: [`OWN_TOKEN=${KEY}`, "MODE=passthrough"] })
  expect((await team.answerTo((await team.human.request("bot", "Go")).id)).text).toBe("[$OWN_TOKEN] passthrough")
})
