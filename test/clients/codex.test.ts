import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { processesWithHome } from "./harness/processes.js"
import { newTeam, turn } from "./team.js"

test("in Codex's sandbox the command line names the sandbox and the tools, which work, and starts no second hub", async () => {
  const team = await newTeam()
  const client = await team.open("codex")
  const hubs = () => processesWithHome(team.sandbox.home).filter(isHub)
  const before = hubs()
  expect(before).toHaveLength(1)
  // The hashes that the real Codex has just stored are the ones that doctor expects.
  expect((await team.earshot("doctor", "codex")).ok).toBe(true)

  const requests = await turn(
    client,
    "Greet ralph",
    { shell: "earshot send ralph Shell" },
    { mcp: "msg_send", args: { to: "ralph", text: "Tool" } },
  )
  expect(requests[1].latest).toMatch(/runs in a sandbox.*\n.*MCP tools.*msg_send/)
  expect((await team.earshot("read", "--as", "ralph")).messages).toMatchObject([{ from: "codex", text: "Tool" }])
  expect(hubs()).toEqual(before)
})

test("a second Codex terminal on the shared daemon has its own EARSHOT_AS, or none", async () => {
  const team = await newTeam()
  const windows = {
    tess: await team.open("codex", { env: { EARSHOT_AS: "tess" } }),
    rita: await team.open("codex", { env: { EARSHOT_AS: "rita" } }),
    codex: await team.open("codex"),
  }

  for (const name of ["rita", "tess", "codex"] as const) {
    const [prompted] = await turn(windows[name], "Greet ralph", { mcp: "msg_send", args: { to: "ralph", text: "Hi" } })
    expect(prompted.text).toContain(`You are ${name} on an earshot team.`)
    expect((await team.earshot("read", "--as", "ralph")).messages).toMatchObject([{ from: name }])
  }
  await team.wake(windows.rita, "For rita.", "rita")
})

test("a Codex window that opens right after another has closed is woken, and the closed one is not", async () => {
  const team = await newTeam()
  const closed = await team.open("codex")
  await closed.quit()
  const open = await team.open("codex")

  await team.wake(open, "For whoever is there.")
  expect(closed.model.requests).toEqual([])
})

test("a Codex window with no daemon is woken once it has had a prompt", async () => {
  const team = await newTeam()
  const client = await team.open("codex", { args: ["--no-daemon"], env: { EARSHOT_AS: "tess" } })
  await turn(client, "Say hello")

  expect((await team.wake(client, "For tess.", "tess")).text).toContain("You are tess on an earshot team.")
})

test("a Codex window that was pointed at a worktree with --cd is found there", async () => {
  const team = await newTeam()
  const payments = await team.sandbox.addWorktree("payments")
  const client = await team.open("codex", { args: ["--cd", payments] })

  await team.wake(client, "For the worktree.", "codex-payments")
})

function isHub(pid: number): boolean {
  try {
    return /dist\/hub\.cjs/.test(readFileSync(`/proc/${pid}/cmdline`, "utf8"))
  } catch {
    return false
  }
}
