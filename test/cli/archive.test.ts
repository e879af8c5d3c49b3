import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { describe, expect, inject, onTestFinished, test } from "vitest"
import { newFolder, newRepository } from "../support/cli.js"
import { httpClient } from "../support/http.js"
import { newPostgres, repositoryOn, SHOP, serveOn } from "../support/hubs.js"
import { connectAs } from "../support/sdk.js"

const ODD = "a NUL \0, half a pair \ud83d, “quotes” and\r\nlines"

async function busyTeam() {
  const repo = newRepository(SHOP)
  const [human, ralph, tess] = [
    await connectAs(repo, "human"),
    await connectAs(repo, "ralph"),
    await connectAs(repo, "tess"),
  ]
  await ralph.send("tess", ODD, { key: "first", tags: ["release"], report: "# The report", kind: "message" })
  await Promise.all(Array.from({ length: 250 }, (_, n) => ralph.send("ira", `note ${n}`)))
  await tess.send("human", "Ship it?", { kind: "escalation", options: ["yes", "no"] })
  await human.send("general", "Who runs the tests?")
  await ralph.call("addTask", { title: "Ship", owner: "tess" })
  const { token } = await human.call("createToken", { name: "tess" })
  return { repo, human, ralph, token, file: join(repo.path, "team.jsonl") }
}

// A hub works out its timer for stalls again when it starts.
const rowsIn = (file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .filter((line) => /^\{"table":"(?!settings|members)/.test(line) && !line.includes('"kind":"stall"'))
    .sort()

describe.skipIf(!inject("postgres"))("with PostgreSQL", () => {
  test("a team goes from SQLite to PostgreSQL and back, whole", async () => {
    const { repo, token, file } = await busyTeam()
    const counts = await repo.json("export", file)
    const { head } = await repo.json("audit", "verify")
    expect([counts, statSync(file).mode & 0o777]).toMatchObject([{ members: 4, messages: 254, tasks: 1 }, 0o600])

    const { url } = await newPostgres()
    const moved = repositoryOn(url)
    expect(await moved.json("import", file)).toMatchObject({ messages: 254, rows: counts.rows, head })
    const second = join(moved.path, "second.jsonl")
    await moved.json("export", second)
    expect(rowsIn(second)).toEqual(rowsIn(file))

    const back = newRepository(SHOP)
    await back.withInput(readFileSync(second)).json("import", "-")
    for (const team of [moved, back]) {
      expect(await team.json("audit", "verify", "--head", head)).toMatchObject({ ok: true })
      expect((await team.json("search", "quotes")).messages).toMatchObject([{ text: ODD }])
      expect((await team.json("status")).pending).toMatchObject([{ summary: "Ship it?" }])
      const tess = httpClient((await team.json("info")).url, token)
      expect((await tess.post("/v1/inbox/take")).body.messages.map(({ text }) => text)).toContain(ODD)
    }
  })

  test("a backup is taken with a token and put back with no repository, and a failed import leaves no team", async () => {
    const [first, second] = [await newPostgres(), await newPostgres()]
    const repo = repositoryOn(first.url)
    await repo.json("send", "tess", "kept")
    const { token } = await repo.json("token", "create", "human")
    const operator = newFolder()
    await operator
      .withEnv({ EARSHOT_URL: (await serveOn(first.url)).url, EARSHOT_TOKEN: token })
      .json("export", "backup")

    operator.write("cut", readFileSync(join(operator.path, "backup"), "utf8").replace(/.*\n$/, ""))
    expect((await operator.run("import", "cut", "--database", second.url)).stderr).toContain("cut short")
    expect(await second.sql("select 1 from teams union all select 1 from messages")).toEqual([])
    await operator.json("import", "backup", "--database", second.url)
    const restored = httpClient((await serveOn(second.url)).url, token)
    expect((await restored.get("/v1/history")).body.messages).toMatchObject([{ text: "kept" }])
    expect((await restored.get("/v1/settings")).body.files).toEqual({ "earshot.yaml": SHOP })
  })
})

test("an export from a hub that is being written to is one consistent state", async () => {
  const { repo, ralph, file } = await busyTeam()
  const exporting = repo.start("export", file)
  while (!exporting.hasEnded()) await ralph.send("tess", "meanwhile")
  const copy = newRepository(SHOP)
  const { messages } = await copy.json("import", file)
  expect([messages > 254, await copy.json("audit", "verify")]).toMatchObject([true, { ok: true }])
})

test("a damaged export, and a team that has mail, are refused, and nothing changes", async () => {
  const { repo, file } = await busyTeam()
  await repo.json("export", file)
  const text = readFileSync(file, "utf8")
  const copy = newRepository(SHOP)
  const refusalOf = async (content) =>
    (await copy.run("import", copy.write("bad.jsonl", content), "--json")).json.error.message
  expect(await refusalOf(text.slice(0, -2000))).toMatch(/damaged at line \d+: it is not a whole JSON object/)
  expect(await refusalOf(text.replace("note 7", "note 8"))).toContain("checksum")
  expect(await refusalOf(text.replace('"salt"', '"salt) select 1; --"'))).toContain("has no column")
  expect(await refusalOf(text.replace(/"format":\d+/, '"format":999'))).toContain("a newer earshot")
  expect(await refusalOf(SHOP)).toContain("not an export")
  expect((await copy.json("history")).messages).toEqual([])

  const asPowerShellSavesIt = Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}\r\n`, "utf16le")
  expect(await copy.json("import", copy.write("good.jsonl", asPowerShellSavesIt))).toMatchObject({ messages: 254 })
  expect(await refusalOf(text)).toContain("has messages already")
})

test("only a human exports, and a failed export leaves the last one", async () => {
  const repo = newRepository()
  const file = repo.write("backup", "the last one")
  expect((await repo.run("export", file, "--as", "tess")).stderr).toContain("only a human")
  expect([readFileSync(file, "utf8"), readdirSync(repo.path).sort()]).toEqual([
    "the last one",
    [".git", "backup", "earshot.yaml"],
  ])
  expect((await repo.run("export", "nowhere/backup")).stderr).toContain("its folder doesn't exist")
})

test("audit --csv has the whole log, and erase takes a report out of the dropbox", async () => {
  const { repo, human, ralph } = await busyTeam()
  await Promise.all(Array.from({ length: 800 }, () => ralph.send("ira", "more", { tags: ["=cmd()"] })))
  const lines = (await repo.run("audit", "--csv")).stdout.split("\r\n")
  expect(lines[0]).toBe("\ufeffseq,at,type,actor,message,data,hash")
  expect(lines).toHaveLength((await human.call("verify", {})).count + 2)
  expect((await repo.run("audit", "--csv", "--tag", "release")).stdout.split("\r\n")).toHaveLength(3)

  const [{ id, ref }] = (await repo.json("search", "quotes")).messages
  expect(existsSync(ref.value)).toBe(true)
  expect((await repo.run("erase", id)).stdout).toMatch(/^Erased 1 message\./)
  expect(existsSync(ref.value)).toBe(false)
})

test("an import starts no program until the human has trusted it here", async () => {
  const settings = "members: { echo: { run: { command: cat } } }"
  const repo = newRepository(settings)
  await repo.json("trust")
  expect((await repo.json("ask", "echo", "there")).text).toBe("there")
  const { path } = await repo.json("export", "team.jsonl")
  const copy = newRepository(settings)
  await copy.json("import", path)
  expect((await copy.json("send", "echo", "here")).deliveries[0].absence).toContain("trust")
  await copy.json("trust")
  expect((await copy.json("wait")).messages).toMatchObject([{ text: "here" }])
})

test("an export whose hub freezes halfway is not finished by the next hub", async () => {
  const repo = newRepository()
  const { url, token } = await repo.json("token", "create", "human")
  const frozen = createServer((request, response) =>
    request.url === "/v1/export" ? response.write("The first half\n") : response.writeHead(503).end(),
  )
  await new Promise((resolve) => frozen.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => void frozen.close().closeAllConnections())
  const away = newFolder().withEnv({
    EARSHOT_URL: `http://127.0.0.1:${frozen.address().port},${url}`,
    EARSHOT_TOKEN: token,
  })
  expect((await away.run("export", "team.jsonl")).stderr).toContain("the export was cut off")
  expect(existsSync(join(away.path, "team.jsonl"))).toBe(false)
})
