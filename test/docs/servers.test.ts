import { randomUUID } from "node:crypto"
import { expect, inject, test } from "vitest"
import { type Folder, newFolder, newRepository } from "../support/cli.js"
import { newPostgres, repositoryOn } from "../support/hubs.js"
import { example } from "./pages.js"

/** Runs an example that ends in `earshot serve` on a free loopback port, and expects the hub to become ready. */
async function expectToServe(folder: Folder, text: string) {
  const script = text
    .replace(/--host 0\.0\.0\.0 --port \d+/, "--host 127.0.0.1 --port 0")
    .replace(/^earshot /m, 'exec "$@" ')
  const running = folder.startProgram("sh", "-ec", script, "sh", ...folder.command)
  const output = () => running.stdout() + running.stderr()
  await expect.poll(output).toMatch(/http:\/\/127\.0\.0\.1:\d+/)
  expect((await fetch(`${/http:\/\/127\.0\.0\.1:\d+/.exec(output())[0]}/readyz`)).status).toBe(200)
}

test("the example that serves a hub for guests works", () => expectToServe(newRepository(), example("earshot serve")))

test.skipIf(!inject("postgres"))("the example that creates and serves a database works", async () => {
  const host = /host=(.*)/.exec(inject("postgres"))[1]
  const name = `earshot_${randomUUID().slice(0, 8)}`
  const text = example("createdb earshot")
    .replace("createdb earshot", `createdb ${name}`)
    .replace(/postgres:\S+/, `postgres://earshot@/${name}?host=${host}`)
  await expectToServe(newFolder().withEnv({ PGHOST: host, PGUSER: "earshot" }), text)
})

test.skipIf(!inject("postgres"))(
  "the example that invites a guest and applies settings on PostgreSQL works",
  async () => {
    const repo = repositoryOn((await newPostgres()).url)
    const { status, stdout, stderr } = await repo.shell(`set -e\n${example("earshot invite tess --url")}`)
    expect(status, stderr).toBe(0)
    expect(stdout).toMatch(/esi_.*name: shop/s)
  },
)
