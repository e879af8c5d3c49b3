import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { basename, join } from "node:path"
import { expect, test } from "vitest"
import { newFolder, newRepository } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"
import { connectAs } from "../support/sdk.js"

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex")
const LIMIT = 1024 * 1024

test("the dropbox is one folder for all worktrees, outside version control, and a file in it is found by its name", async () => {
  const repo = newRepository(null)
  repo.git("worktree", "add", "../other")
  const other = repo.at("../other/deep")
  const { path } = await other.json("dropbox")
  expect((await repo.run("dropbox")).stdout).toBe(`${path}\n`)

  await other.shell(`echo Found > "$(earshot dropbox)/a.md"`)
  const { id } = await other.json("send", "human", "--ref", "file:a.md")
  const filed = await other.withInput("# Piped\n").json("send", "human", "The cache: cold!", "--report", "-")
  repo.git("worktree", "remove", "--force", "../other")
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("")
  expect(readdirSync(path)).toEqual(["a.md", expect.stringMatching(/^the-cache-cold-\w{8}\.md$/)])
  expect((await repo.run("open", id)).stdout).toBe("Found\n")
  expect(await repo.json("show", filed.id)).toMatchObject({ kind: "ingest", snapshot: { sha256: sha256("# Piped\n") } })
})

test("a file arrives byte for byte from one machine to another, after it has changed and gone", async () => {
  const repo = newRepository()
  const elsewhere = async (name) => {
    const { url, token } = await repo.json("token", "create", name)
    return newFolder().withEnv({ EARSHOT_URL: url, EARSHOT_TOKEN: token })
  }
  const [tess, ralph] = [await elsewhere("tess"), await elsewhere("ralph")]
  const files = {
    "marked.md": Buffer.from("\ufeffé\r\n\x1b[2J"),
    empty: Buffer.alloc(0),
    "full.bin": Buffer.alloc(LIMIT, 0xfe),
  }
  for (const [name, bytes] of Object.entries(files)) {
    const path = tess.write(name, bytes)
    const { id } = await tess.json("send", "ralph", "--ref", `FILE: ${name}`)
    rmSync(path)
    await ralph.shell(`earshot open ${id} > copy`)
    expect(sha256(readFileSync(join(ralph.path, "copy"))), name).toBe(sha256(bytes))
  }

  const large = Buffer.alloc(LIMIT + 1)
  tess.write("large", large)
  const { id, notes } = await tess.json("send", "ralph", "--ref", "file:large")
  expect(notes).toContainEqual(expect.stringContaining("1,048,576 bytes"))
  expect((await ralph.run("open", id)).stderr).toContain(sha256(large))
})

test("a ref that points at nothing is refused, and a commit is pinned to its hash", async () => {
  const repo = newRepository()
  execFileSync("mkfifo", [join(repo.path, "pipe")])
  const tess = await connectAs(repo, "tess")
  const cases = {
    "file:missing.md": /missing\.md, does not exist/,
    "file:.git": /it is a folder/,
    "file:pipe": /no ordinary file/,
    "commit:nowhere": /names no commit/,
    [`commit:${"a".repeat(40)}`]: /names no commit/,
    "commit:--all": /names no commit/,
    "commit:HEAD^{tree}": /names no commit/,
    "url:ftp://example.invalid/a": /http or https/,
    "task:t9": /no task t9/,
    "notes.md": /has no type/,
  }
  for (const [ref, why] of Object.entries(cases))
    await expect(tess.send("ralph", "See", { ref }), ref).rejects.toThrow(why)
  expect((await repo.run("ask", "ralph", "--ref", "file:missing.md")).stderr).toContain("does not exist")
  expect((await repo.json("history")).messages).toEqual([])

  repo.write("a.md", "A")
  await Promise.all(
    [{ ref: "commit:main" }, { ref: { type: "file", value: "a.md" } }, {}].map((rest) =>
      tess.send("ralph", "See", rest),
    ),
  )
  const refs = (await repo.json("read", "--as", "ralph")).messages.map(({ ref }) => ref?.value)
  expect(refs).toEqual([repo.git("rev-parse", "HEAD"), "a.md", undefined])
})

test("through MCP a file comes only from the worktree or the dropbox, and a report is filed without the agent writing a file", async () => {
  const repo = newRepository()
  const [tess, ralph] = await Promise.all([mcpClient(repo.at("src"), "tess"), mcpClient(repo, "ralph")])
  const outside = repo.write("../outside.txt", "private")
  symlinkSync(outside, join(repo.path, "src", "link"))
  for (const path of [
    outside,
    "../../outside.txt",
    "link",
    "../.git/earshot/hub.json",
    "../.git/config",
    "../../absent",
  ])
    expect(await tess.failure("msg_send", { to: "ralph", ref: `file:${path}` })).toContain("outside your worktree")

  const report = Array.from({ length: 1500 }, (_, line) => `Finding ${line}`).join("\n")
  await tess.call("msg_send", { to: "ralph", text: "Many findings", report })
  const pulled = await ralph.call("msg_pull")
  const [, id, path] = /^\[(\w+)\] ingest.*msg_history.*Ref: file:(.*)$/s.exec(pulled)
  expect([pulled.includes("Finding 0"), readFileSync(path, "utf8")]).toEqual([false, report])
  for (const ref of [path, basename(path), "../earshot.yaml"])
    await tess.call("msg_send", { to: "ira", ref: `file:${ref}` })

  rmSync(path)
  let whole = ""
  for (let args = { id }; args; ) {
    const part = await ralph.call("msg_history", args)
    expect(part.length).toBeLessThanOrEqual(6000)
    whole += [...part.matchAll(/^\| (.*)$/gm)].map(([, line]) => line).join("\n")
    args = JSON.parse(/msg_history (\{.*\})/.exec(part)?.[1] ?? "null")
  }
  expect(whole.endsWith(report)).toBe(true)
})

test("the hub's own MCP server reads no file for a token, but keeps a report", async () => {
  const repo = newRepository()
  const tess = await mcpClient(repo, "tess", { over: "http" })
  expect(await tess.call("msg_send", { to: "ralph", ref: `file:${repo.write("a.md", "private")}` })).toContain(
    "not checked",
  )
  await tess.call("msg_send", { to: "ralph", text: "Done", report: "# All of it" })
  const [filed, named] = (await repo.json("history")).messages
  expect(named.snapshot).toBeUndefined()
  expect(await repo.json("open", filed.id)).toMatchObject({ encoding: "utf8", content: "# All of it" })
})
