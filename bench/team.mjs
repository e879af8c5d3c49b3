import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { dist } from "./harness.mjs"

const { connect } = await import(join(dist, "sdk.js"))

// The chain limit is off, since it would soon stop the wakes being measured. Every send is matched against the rule.
const settingsFor = (members) => `name: bench
limits: { chain: 0 }
rules:
  - when: { contains: [GDPR, personal data] }
    then: { tag: gdpr }
members: [${members.join(", ")}]
`

/** Calls `use` with a team in a new repository, which has its own HOME and environment. */
export async function withTeam({ members, settings = settingsFor(members), database }, use) {
  // The path is short because it holds sockets, whose paths are limited in length.
  const home = mkdtempSync("/tmp/earshot-bench-")
  const cwd = join(home, "project")
  const env = {
    HOME: home,
    TMPDIR: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    ...(database && { EARSHOT_DATABASE_URL: database }),
  }
  const run = (argv, options) =>
    execFileSync(argv[0], argv.slice(1), { cwd, encoding: "utf8", ...options, env: { ...env, ...options?.env } })
  const earshot = (...args) => JSON.parse(run([process.execPath, join(dist, "earshot.cjs"), ...args, "--json"]))
  const clients = []
  const clientOf = async (as) => {
    const client = await connect({ cwd, as })
    clients.push(client)
    return client
  }
  const remove = () => {
    earshot("stop")
    rmSync(home, { recursive: true, force: true })
  }

  mkdirSync(cwd)
  run(["git", "init", "--quiet"])
  writeFileSync(join(cwd, "earshot.yaml"), settings)
  process.once("exit", remove)
  try {
    return await use({ cwd, env, pid: earshot("info").pid, run, earshot, clientOf })
  } finally {
    await Promise.all(clients.map((client) => client.close()))
    process.off("exit", remove)
    remove()
  }
}

/** Takes and acknowledges all of a member's mail, and returns the number of messages. */
export async function emptyInbox(client) {
  for (let count = 0; ; ) {
    const { messages, next } = await client.call("take", { limit: 1000 })
    if (messages.length > 0) await client.call("ack", { ids: messages.map(({ id }) => id) })
    count += messages.length
    if (next === null) return count
  }
}
