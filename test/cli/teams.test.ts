import { cpSync, existsSync, renameSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { MEMBERS, newFolder, newRepository } from "../support/cli.js"

const unreadOf = async (folder, name = "tess") =>
  (await folder.json("inbox", "--as", name)).messages.map(({ text }) => text)

describe("in git", () => {
  test("a repository needs no settings, and keeps its state where git doesn't see it", async () => {
    const repo = newRepository(null)
    await repo.json("join", "tess")
    await repo.json("send", "tess", "hello")
    expect(await unreadOf(repo)).toEqual(["hello"])
    expect((await repo.json("info")).dir).toBe(join(repo.path, ".git", "earshot"))
    expect(repo.git("status", "--porcelain", "--ignored")).toBe("")
  })

  test("subfolders, worktrees and symbolic links share the team, and the main worktree's settings", async () => {
    const repo = newRepository()
    repo.git("worktree", "add", "--quiet", "../feature")
    repo.write("../feature/earshot.yaml", "members: [stranger]\n")
    symlinkSync(repo.path, join(repo.path, "../link"))
    for (const path of ["../feature/src", "src/deep", "../link"]) await repo.at(path).json("send", "tess", path)

    expect(await unreadOf(repo)).toEqual(["../feature/src", "src/deep", "../link"])
    expect((await repo.json("status")).members.map(({ name }) => name)).not.toContain("stranger")
    expect(repo.hubs()).toHaveLength(1)
  })

  test("init in a worktree writes at the top of the main worktree", async () => {
    const repo = newRepository(null)
    repo.git("worktree", "add", "--quiet", "../feature")
    expect((await repo.at("../feature/src").json("init")).path).toBe(join(repo.path, "earshot.yaml"))
  })

  test("the hub outlives the worktree in which it was started", async () => {
    const repo = newRepository()
    repo.git("worktree", "add", "--quiet", "../feature")
    const { pid } = await repo.at("../feature").json("info")
    repo.git("worktree", "remove", "../feature")
    await repo.json("send", "tess", "still here")
    expect((await repo.json("info")).pid).toBe(pid)
  })

  test("a repository inside another is a team of its own", async () => {
    const repo = newRepository()
    const inner = repo.at("vendor/library")
    inner.initGit()
    await repo.json("send", "tess", "outer")
    expect((await inner.json("history")).messages).toEqual([])
  })

  test("a copy of a repository gets a hub of its own, and leaves the original's alone", async () => {
    const repo = newRepository()
    await repo.json("send", "tess", "before")
    const { pid } = await repo.json("info")
    cpSync(repo.path, join(repo.path, "../copy"), { recursive: true, filter: (path) => !path.endsWith(".sock") })
    await repo.at("../copy").json("send", "tess", "in the copy")

    expect(await unreadOf(repo.at("../copy"))).toEqual(["before", "in the copy"])
    expect(await unreadOf(repo)).toEqual(["before"])
    expect((await repo.json("info")).pid).toBe(pid)
  })

  test("a repository that is moved while its hub runs keeps its mail", async () => {
    const repo = newRepository()
    await repo.json("send", "tess", "before")
    renameSync(repo.path, join(repo.path, "../moved"))
    expect(await unreadOf(repo.at("../moved"))).toEqual(["before"])
    await expect.poll(repo.hubs).toHaveLength(1)
  })

  test("a very deep path with spaces and other scripts works, across a restart", async () => {
    const deep = newFolder().at(Array(12).fill("a folder with a long name, 日本語").join("/"))
    deep.initGit()
    deep.write("earshot.yaml", MEMBERS)
    await deep.json("send", "tess", "from the deep")
    expect(await deep.json("stop")).toEqual({ stopped: true })
    expect(await unreadOf(deep)).toEqual(["from the deep"])
  })
})

describe("outside git", () => {
  test("with no team, a command says how to make one and leaves nothing behind", async () => {
    const folder = newFolder()
    const { status, stderr } = await folder.run("status")
    expect(status).toBe(1)
    expect(stderr).toContain("earshot init")
    expect(existsSync(join(folder.path, ".earshot"))).toBe(false)
  })

  test("the team belongs to the nearest folder with an earshot.yaml", async () => {
    const outer = newFolder()
    const inner = outer.at("inner")
    for (const folder of [outer, inner]) await folder.json("init")
    expect((await inner.at("a/b").json("info")).dir).toBe(join(inner.path, ".earshot"))
    expect((await outer.at("other").json("info")).dir).toBe(join(outer.path, ".earshot"))
  })
})

describe("EARSHOT_DIR", () => {
  test("the state is kept there, not in the repository", async () => {
    const repo = newRepository()
    const dir = join(repo.path, "../state/not/there/yet")
    const elsewhere = repo.withEnv({ EARSHOT_DIR: dir })
    await elsewhere.json("send", "tess", "kept elsewhere")
    expect((await elsewhere.json("info")).dir).toBe(dir)
    expect(existsSync(join(repo.path, ".git", "earshot"))).toBe(false)
    expect(await unreadOf(elsewhere.at("../outside"))).toEqual(["kept elsewhere"])
  })

  test("a value that names a file is refused, with the path", async () => {
    const repo = newRepository()
    const file = repo.write("notes.txt", "mine")
    const { status, json } = await repo.withEnv({ EARSHOT_DIR: file }).run("status", "--json")
    expect(status).toBe(1)
    expect(json.error.code).not.toBe("internal")
    expect(json.error.message).toContain(file)
  })
})

describe("EARSHOT_URL", () => {
  async function remoteAs(name) {
    const repo = newRepository()
    const { url, token } = await repo.json("token", "create", name)
    return { repo, url, remote: repo.at("../nowhere").withEnv({ EARSHOT_URL: url, EARSHOT_TOKEN: token }) }
  }

  test("with a token, commands need no repository and speak as the token's member", async () => {
    const { repo, remote } = await remoteAs("tess")
    const { id } = await repo.json("send", "tess", "Are you there?", "--kind", "request")
    expect((await remote.json("wait")).messages).toMatchObject([{ id }])
    await remote.json("reply", id, "Yes.")
    expect((await repo.json("read")).messages).toMatchObject([{ from: "tess", text: "Yes.", replyTo: id }])
  })

  test("an agent's token can't speak as another, make tokens, resume, add a human or stop the hub", async () => {
    const { repo, remote } = await remoteAs("tess")
    const { pid } = await repo.json("info")
    const forbidden = ["send ira hello --as ralph", "token create ira", "resume", "join boss --human", "stop"]
    for (const line of forbidden) {
      const { status, json } = await remote.run(...line.split(" "), "--json")
      expect([line, status, json.error?.code]).toEqual([line, 1, "forbidden"])
    }
    expect(repo.hubs()).toEqual([pid])
  })

  test("an address with a slash at its end works", async () => {
    const { url, remote } = await remoteAs("tess")
    expect((await remote.withEnv({ EARSHOT_URL: `${url}/` }).json("inbox")).messages).toEqual([])
  })

  test("an address without a token is not mistaken for the local team", async () => {
    const { repo, url } = await remoteAs("tess")
    const { status, stderr } = await repo.withEnv({ EARSHOT_URL: url }).run("status")
    expect(status).toBe(2)
    expect(stderr).toContain("EARSHOT_TOKEN")
  })

  test("a hub that is down is named, and none is started in its place", async () => {
    const { repo, url, remote } = await remoteAs("tess")
    await repo.json("stop")
    const { status, json } = await remote.at("../project").run("send", "ira", "hello", "--json")
    expect(status).toBe(1)
    expect(json.error).toMatchObject({ code: "hub_unreachable", message: expect.stringContaining(url) })
    expect(repo.hubs()).toEqual([])
  })

  test("what token create prints can be put straight into a shell's environment", async () => {
    const repo = newRepository()
    const { json } = await repo.shell("export $(earshot token create ira); cd ..; earshot send tess hello --json")
    expect(await repo.json("show", json.id)).toMatchObject({ from: "ira", via: "api" })
  })
})
