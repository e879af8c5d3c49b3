import { spawn } from "node:child_process"
import { once } from "node:events"
import { chmodSync, mkdtempSync, rmSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { createClient } from "@redis/client"
import pg from "pg"
import { loadFaultModules } from "../harness.mjs"

const { Postgres, postgresUrl } = await loadFaultModules("cluster/postgres")

/** Calls `use` with a PostgreSQL and a Redis that flush every write. They listen on Unix sockets, as a hub does. */
export async function withBaselines(use) {
  const dir = mkdtempSync("/tmp/earshot-bench-")
  // Under root, PostgreSQL runs as another user.
  chmodSync(dir, 0o711)
  const postgres = new Postgres(join(dir, "postgres"))
  const path = join(dir, "redis.sock")
  const durably = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
  const redis = spawn("redis-server", ["--port", "0", "--unixsocket", path, "--dir", dir, ...durably])
  const closers = []
  const remove = () => {
    redis.kill("SIGKILL")
    postgres.destroy()
    rmSync(dir, { recursive: true, force: true })
  }
  const database = postgresUrl(postgres.dir)

  async function postgresClient() {
    const client = new pg.Client(database)
    await client.connect()
    closers.push(() => client.end())
    return client
  }

  async function redisClient() {
    const client = await createClient({ socket: { path } }).connect()
    closers.push(() => client.destroy())
    return client
  }

  process.once("exit", remove)
  try {
    await untilReady(redis)
    await postgres.create()
    return await use({ database, postgresClient, redisClient })
  } finally {
    await Promise.all(closers.map((close) => close()))
    process.off("exit", remove)
    remove()
  }
}

async function untilReady(redis) {
  await once(redis, "spawn").catch((cause) => {
    throw new Error("Could not start redis-server. Install it, or put it on PATH.", { cause })
  })
  const log = []
  for await (const line of createInterface(redis.stdout)) {
    if (/ready to accept/i.test(line)) return
    log.push(line)
  }
  throw new Error(`redis-server ended:\n${log.join("\n")}`)
}
