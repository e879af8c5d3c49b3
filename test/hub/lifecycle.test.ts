import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { CHECKOUT, MEMBERS, newRepository } from "../support/cli.js"
import { isAlive, killAndWait } from "../support/processes.js"

const texts = async (repo) => (await repo.json("history")).messages.map(({ text }) => text).reverse()

/** The same repository, used through a copy of the package that has this version. */
function withVersion(repo, version) {
  const copy = repo.at(`../earshot-${version}`)
  cpSync(join(CHECKOUT, "dist"), join(copy.path, "dist"), { recursive: true })
  symlinkSync(join(CHECKOUT, "node_modules"), join(copy.path, "node_modules"))
  const manifest = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"))
  copy.write("package.json", JSON.stringify({ ...manifest, version }))
  return repo.withCommand(process.execPath, join(copy.path, "dist", "earshot.cjs"))
}

/** Holds a port on loopback until the test ends. */
async function occupy(port) {
  const server = createServer()
  await new Promise((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve))
  onTestFinished(() => void server.close())
  return server.address().port
}

describe("starting", () => {
  test("twenty racing commands start exactly one hub, also after kill -9", async () => {
    const repo = newRepository()
    const race = async () => {
      const infos = await Promise.all(Array.from({ length: 20 }, () => repo.json("info")))
      const pids = [...new Set(infos.map(({ pid }) => pid))]
      expect(pids).toHaveLength(1)
      await expect.poll(repo.hubs).toEqual(pids)
      return pids[0]
    }
    const first = await race()
    await killAndWait(first)
    expect(await race()).not.toBe(first)
  })

  test("of hubs that are started at once with no command between them, one remains", async () => {
    const repo = newRepository()
    const hub = [process.execPath, join(CHECKOUT, "dist", "hub.cjs"), repo.path, join(repo.path, ".git", "earshot")]
    const hubs = Array.from({ length: 5 }, () => repo.startProgram(...hub))
    await expect.poll(() => hubs.filter((one) => !one.hasEnded()).length).toBe(1)
    expect(repo.hubs()).toEqual([(await repo.json("info")).pid])
  })

  test("whatever a power cut leaves of its small files, the next command starts a hub", async () => {
    const repo = newRepository()
    await repo.json("send", "tess", "kept")
    for (const content of ["", "\0\0\0\0", "{}", '{"pid":']) {
      await repo.killHub()
      for (const file of ["hub.json", "port", "starting"]) repo.write(`.git/earshot/${file}`, content)
      expect(await texts(repo)).toEqual(["kept"])
    }
  })

  test("a hub keeps its port across stop and kill -9, and takes another if that one is in use", async () => {
    const repo = newRepository()
    const { url } = await repo.json("info")
    await repo.json("stop")
    expect((await repo.json("info")).url).toBe(url)
    await repo.killHub()
    expect((await repo.json("info")).url).toBe(url)
    await repo.json("stop")
    await occupy(Number(new URL(url).port))
    expect((await repo.json("info")).url).not.toBe(url)
  })
})

describe("versions", () => {
  test("a newer version takes over with the port, the mail and whoever waits, and an older one then uses it", async () => {
    const repo = newRepository()
    await repo.json("send", "ira", "before")
    const old = await repo.json("info")
    const waiting = repo.as("tess").start("wait", "--json")
    await repo.untilState("tess", "idle")

    const newer = withVersion(repo, "99.0.0")
    const infos = await Promise.all([1, 2, 3].map(() => newer.json("info")))
    expect(infos).toEqual(Array(3).fill({ ...old, version: "99.0.0", pid: infos[0].pid }))
    await expect.poll(repo.hubs).toEqual([infos[0].pid])
    await repo.json("send", "tess", "after")
    expect((await waiting.ended).json.messages).toMatchObject([{ text: "after" }])
    expect(await repo.json("info")).toEqual(infos[0])
    expect(await texts(repo)).toEqual(["before", "after"])
  })

  test("versions compare as numbers, and a release is newer than its candidate", async () => {
    const repo = newRepository()
    const hubVersions = []
    for (const version of ["9.9.0", "9.10.0-rc.1", "9.10.0", "9.9.1"]) {
      hubVersions.push((await withVersion(repo, version).json("info")).version)
    }
    expect(hubVersions).toEqual(["9.9.0", "9.10.0-rc.1", "9.10.0", "9.10.0"])
  })
})

describe("ending", () => {
  test("stop returns once the hub has exited, and starts no hub", async () => {
    const repo = newRepository()
    expect([await repo.json("stop"), existsSync(join(repo.path, ".git", "earshot"))]).toEqual([
      { stopped: false },
      false,
    ])
    const { pid } = await repo.json("info")
    expect([await repo.json("stop"), isAlive(pid)]).toEqual([{ stopped: true }, false])
    await repo.killHub()
    expect([await repo.json("stop"), repo.hubs()]).toEqual([{ stopped: false }, []])
  })

  test.each([".git/earshot", "."])("a hub exits when %s is deleted, and doesn't recreate it", async (path) => {
    const repo = newRepository()
    await repo.json("send", "tess", "hello", "--kind", "request")
    rmSync(join(repo.path, path), { recursive: true })
    await expect.poll(repo.hubs).toEqual([])
    expect(existsSync(join(repo.path, path))).toBe(false)
  })

  test("a command right after its state was deleted finds a fresh team, which keeps what it is sent", async () => {
    const repo = newRepository()
    await repo.json("send", "tess", "before")
    await repo.shell("rm -r .git/earshot && earshot send tess after")
    await repo.json("stop")
    expect(await texts(repo)).toEqual(["after"])
  })

  test("a hub exits when it is idle, and the next command finds the mail", async () => {
    const repo = newRepository(`${MEMBERS}timing: { shutdown: 1s }\n`)
    await repo.json("send", "tess", "kept")
    await expect.poll(repo.hubs).toEqual([])
    expect(await texts(repo)).toEqual(["kept"])
  })

  test("an edit that shortens the idle timeout applies to the hub that runs", async () => {
    const repo = newRepository()
    await repo.json("status")
    repo.write("earshot.yaml", `${MEMBERS}timing: { shutdown: 1s }\n`)
    await repo.json("status")
    await expect.poll(repo.hubs).toEqual([])
  })

  test("an idle hub stays until a deadline that is due has passed", async () => {
    const repo = newRepository(`${MEMBERS}timing: { shutdown: 500ms }\n`)
    await repo.as("ralph").json("send", "tess", "Green?", "--kind", "request", "--deadline", "3s")
    await expect.poll(repo.hubs).toEqual([])
    const goneAt = new Date().toISOString()
    const timedOut = (await repo.json("audit")).events.find(({ type }) => type === "request.timed_out")
    expect(timedOut.at < goneAt).toBe(true)
  })
})

describe("serve", () => {
  async function serve(repo, ...args) {
    const serving = repo.start("serve", "--json", ...args)
    await expect.poll(() => serving.stdout() + serving.stderr()).toContain("\n")
    return { serving, info: JSON.parse(serving.stdout()) }
  }

  test("serve takes over from a hub that started by itself, refuses a second, and ends on Ctrl+C", async () => {
    const repo = newRepository()
    await repo.json("send", "tess", "kept")
    const { serving, info } = await serve(repo)
    expect(await repo.json("info")).toEqual({ ...info, pid: serving.child.pid })
    await expect.poll(repo.hubs).toEqual([])

    const second = await repo.run("serve", "--json")
    expect([second.status, second.json.error.message]).toEqual([1, expect.stringContaining(info.url)])
    expect(await serving.kill("SIGINT")).toMatchObject({ status: 0 })
    expect(await texts(repo)).toEqual(["kept"])
  })

  test("serve listens on the given host and port, and stop ends it", async () => {
    const repo = newRepository()
    const { port } = new URL((await repo.json("info")).url)
    const { serving, info } = await serve(repo, "--host", "localhost", "--port", port)
    expect(info.url).toBe(`http://localhost:${port}`)
    expect((await fetch(`${info.url}/healthz`)).status).toBe(200)
    await repo.json("stop")
    expect(await serving.ended).toMatchObject({ status: 0 })
  })

  test("a hub that listens but can't write its address exits, and the next one serves the team", async () => {
    const repo = newRepository()
    const portFile = join((await repo.json("info")).dir, "port")
    rmSync(portFile)
    mkdirSync(portFile)
    const serving = repo.start("serve")
    await expect.poll(() => serving.child.exitCode).toBe(1)
    expect(serving.stderr()).toContain(portFile)
    rmSync(portFile, { recursive: true })
    expect(await texts(repo)).toEqual([])
  })

  test("a port that is in use is named, and the team works on", async () => {
    const repo = newRepository()
    const port = await occupy(0)
    const { status, stderr } = await repo.run("serve", "--port", String(port))
    expect([status, stderr]).toEqual([1, expect.stringContaining(`:${port}`)])
    expect(await texts(repo)).toEqual([])
  })
})
