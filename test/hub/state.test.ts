import { spawnSync } from "node:child_process"
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { SqliteFile } from "../../src/core/sqlite.js"
import { newRepository } from "../support/cli.js"
import { skipWithout } from "../support/prerequisites.js"

const UNSHARE_MOUNTS = ["unshare", process.getuid?.() === 0 ? "-m" : "-rm"]

const texts = ({ messages }) => messages.map(({ text }) => text).reverse()

async function stoppedWithMail() {
  const repo = newRepository()
  const { id } = await repo.json("send", "tess", "precious")
  await repo.json("stop")
  return { repo, id, database: join(repo.path, ".git", "earshot", "earshot.db") }
}

function runSql(database, statement) {
  const file = new SqliteFile(database)
  file.exec(statement)
  file.close()
}

test("the state folder is readable by its owner only, whatever the umask, and holds no member's token", async () => {
  const repo = newRepository()
  const { token } = (await repo.shell("umask 000; earshot token create tess --json")).json
  const { dir } = await repo.json("info")
  const paths = [dir, ...readdirSync(dir).map((name) => join(dir, name))]
  expect(paths).toContain(join(dir, "earshot.db-wal"))
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([])
  expect(paths.filter((path) => statSync(path).isFile() && readFileSync(path).includes(token))).toEqual([])
})

describe("a database that can't be used", () => {
  const DAMAGE = {
    "overwritten with other bytes": ["database_damaged", (path) => writeFileSync(path, "not a database\n".repeat(500))],
    "cut short": ["database_damaged", (path) => truncateSync(path, 10_000)],
    "damaged after its first page": [
      "database_damaged",
      (path) => writeFileSync(path, readFileSync(path).fill(0x5a, 4096)),
    ],
    "from a newer version": ["database_newer", (path) => runSql(path, "insert into migrations values (9999)")],
  }

  test.each(Object.keys(DAMAGE))("one that is %s gives a clear error, and is left as it is", async (how) => {
    const [code, damage] = DAMAGE[how]
    const { repo, database } = await stoppedWithMail()
    const backup = readFileSync(database)
    damage(database)
    const damaged = readFileSync(database)

    const { status, json } = await repo.run("send", "tess", "more", "--json")
    expect([status, json.error]).toEqual([
      1,
      { code, message: expect.stringContaining("database"), hint: expect.any(String) },
    ])
    await repo.json("stop")
    await expect.poll(repo.hubs).toEqual([])
    expect(readFileSync(database).equals(damaged)).toBe(true)

    writeFileSync(database, backup)
    expect(texts(await repo.json("history"))).toEqual(["precious"])
  })

  test("audit verify exits with 1 and names a message that was edited", async () => {
    const { repo, id, database } = await stoppedWithMail()
    runSql(database, "update messages set content = replace(content, 'precious', 'forged')")
    const { status, stdout } = await repo.run("audit", "verify")
    expect([status, stdout]).toEqual([1, expect.stringContaining(id)])
  })
})

const canMount = spawnSync(UNSHARE_MOUNTS[0], [UNSHARE_MOUNTS[1], "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0

describe.skipIf(skipWithout("a mount namespace", canMount))("a full disk", () => {
  /** A team whose state is on a small disk, which exists only for the commands of this test. */
  async function onSmallDisk() {
    const repo = newRepository()
    const disk = repo.at("../disk").path
    const mount = `mount -t tmpfs -o size=4m none "$0" && echo mounted && exec cat`
    const holder = repo.startProgram(...UNSHARE_MOUNTS, "sh", "-c", mount, disk)
    await expect.poll(holder.stdout).toContain("mounted")
    const asUser = process.getuid() === 0 ? [] : ["--user", "--preserve-credentials"]
    const enter = ["nsenter", `--target=${holder.child.pid}`, "--mount", ...asUser, `--wd=${repo.path}`]
    const inside = (script) => repo.startProgram(...enter, "sh", "-c", script, join(disk, "filler")).ended
    return {
      team: repo.withEnv({ EARSHOT_DIR: join(disk, "state") }).withCommand(...enter, ...repo.command),
      fill: async () => expect((await inside('cat /dev/zero >> "$0"')).stderr).toContain("No space"),
      free: () => inside('rm "$0"'),
    }
  }

  async function expectDiskFull(team, ...args) {
    const { status, json } = await team.run(...args, "--json")
    expect([status, json.error]).toMatchObject([1, { code: "disk_full", message: expect.stringContaining("full") }])
  }

  test("a running hub refuses to send, still shows the mail, and goes on when there is room", async () => {
    const { team, fill, free } = await onSmallDisk()
    await team.json("send", "tess", "before")
    const { pid } = await team.json("info")
    await fill()
    await expectDiskFull(team, "send", "tess", "lost ".repeat(5000))
    expect(texts(await team.json("inbox", "--as", "tess"))).toEqual(["before"])
    await free()
    await team.json("send", "tess", "after")
    expect(texts(await team.json("history"))).toEqual(["before", "after"])
    expect([(await team.json("info")).pid, (await team.json("audit", "verify")).ok]).toEqual([pid, true])
  })

  test.each([
    ["before its first start", async () => []],
    ["after stop", (team) => team.json("send", "tess", "before").then(() => team.json("stop").then(() => ["before"]))],
    ["after kill -9", (team) => team.json("send", "tess", "before").then(() => team.killHub().then(() => ["before"]))],
  ])("a hub that can't start %s says why, and loses nothing", async (_, prepare) => {
    const { team, fill, free } = await onSmallDisk()
    const earlier = await prepare(team)
    await fill()
    await expectDiskFull(team, "send", "tess", "lost ".repeat(5000))
    await free()
    await team.json("send", "tess", "after")
    expect(texts(await team.json("history"))).toEqual([...earlier, "after"])
    expect((await team.json("audit", "verify")).ok).toBe(true)
  })
})
