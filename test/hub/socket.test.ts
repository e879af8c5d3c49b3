import { readdirSync, readFileSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { MEMBERS, newFolder, newRepository } from "../support/cli.js"

const socketOf = (dir: string) => JSON.parse(readFileSync(join(dir, "hub.json"), "utf8")).socket

// Mounting such a disk takes root. This refuses as exFAT does, which leaves an empty file behind.
const NO_SOCKETS = `
  const { Server } = require("node:net"), { listen } = Server.prototype
  Server.prototype.listen = function (options, ...rest) {
    if (!options.path?.includes("/.git/")) return listen.call(this, options, ...rest)
    require("node:fs").writeFileSync(options.path, "")
    process.nextTick(() => this.emit("error", Object.assign(new Error("listen ENOTSUP"), { code: "ENOTSUP" })))
    return this
  }`

test("a state folder on a disk that holds no sockets works", async () => {
  const plain = newRepository()
  const repo = plain.withEnv({ NODE_OPTIONS: `--require ${plain.write("../no-sockets.cjs", NO_SOCKETS)}` })
  await repo.json("send", "tess", "Hello")
  expect((await repo.json("read", "--as", "tess")).messages).toMatchObject([{ text: "Hello" }])
  const { dir } = await repo.json("info")
  expect(socketOf(dir)).not.toContain(dir)
  expect(readdirSync(dir).filter((name) => name.endsWith(".sock"))).toEqual([])
})

test("when the temporary folder is cleaned, the same hub goes on, and a reader that waited gets its mail", async () => {
  const repo = newFolder().at("deep".repeat(25))
  repo.write("earshot.yaml", MEMBERS)
  const { dir, pid } = await repo.json("info")
  const reader = repo.start("wait", "--as", "tess", "--json")
  const stateOfTess = async () => (await repo.json("status")).members.find(({ name }) => name === "tess").state
  await expect.poll(stateOfTess).toBe("idle")

  rmSync(dirname(socketOf(dir)), { recursive: true })
  await repo.json("send", "tess", "Still there?")
  expect((await reader.ended).json.messages).toMatchObject([{ text: "Still there?" }])
  expect((await repo.json("info")).pid).toBe(pid)

  rmSync(dirname(socketOf(dir)), { recursive: true })
  expect([await repo.json("stop"), repo.hubs()]).toEqual([{ stopped: true }, []])
})
