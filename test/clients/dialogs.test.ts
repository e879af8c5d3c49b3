import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { processInfo } from "../../src/core/processes.js"
import { sampled } from "../support/matrix.js"
import type { Client, ClientName } from "./harness/client.js"
import { writeText } from "./harness/files.js"
import { inOrder } from "./harness/model/script.js"
import { processesWithHome } from "./harness/processes.js"
import { newTeam, play } from "./team.js"

const OPTIONS = ["Red", "Blue"].map((label) => ({ label, description: `Paint it ${label}` }))
const QUESTIONS = [{ question: "Which colour?", header: "Colour", options: OPTIONS, multiSelect: false }]

/** A window that asks before each command, on a team whose dialogs are remote. */
async function remoteTeam(name: ClientName) {
  const team = await newTeam()
  writeText(join(team.sandbox.repo, "earshot.yaml"), "dialogs: remote\n")
  await team.earshot("trust")
  const client = await team.open(name, { permissions: "ask" })
  const pending = async () => (await team.earshot("status")).pending
  const holdingHooks = () =>
    processesWithHome(team.sandbox.home).filter((pid) =>
      processInfo(pid)
        ?.argv.join(" ")
        .match(/hook \w+ --hold/),
    )
  return {
    team,
    client,
    pending,
    exists: (file: string) => existsSync(join(team.sandbox.repo, file)),
    /** The id of the held dialog that asks about this. */
    heldFor: (text: string): Promise<string> =>
      client.waitFor(
        `to offer a dialog about ${text}`,
        async () => (await pending()).find(({ id, summary }) => id !== name && summary.includes(text))?.id,
      ),
    untilNoHookHolds: () => client.waitFor("to have no hook left", () => holdingHooks().length === 0),
  }
}

type RemoteTeam = Awaited<ReturnType<typeof remoteTeam>>

/** One turn, in which the human allows a command after the hub has been stopped, and denies the next. */
async function allowThenDeny({ team, client, exists, heldFor, pending }: RemoteTeam) {
  const command = "touch allowed && echo 'all of it'"
  const { requests } = await play(client, [{ shell: command }, { shell: "touch denied" }], async () => {
    await client.prompt("Run both")
    const first = await heldFor("touch allowed")
    expect((await team.earshot("show", first)).request.input).toContainEqual({ name: "command", text: command })
    await team.earshot("stop")
    expect(exists("allowed")).toBe(false)
    await team.earshot("reply", first, "yes")
    await team.earshot("reply", await heldFor("touch denied"), "no, use the staging database")
  })
  expect([exists("allowed"), exists("denied")]).toEqual([true, false])
  expect(requests[2].latest).toContain("Denied by your user (human): use the staging database")
  expect(await pending()).toEqual([])
}

function askQuestion(client: Client) {
  return { tool: client.name === "claude" ? "AskUserQuestion" : "question", args: { questions: QUESTIONS } }
}

test.each(sampled(["claude", "opencode", "kilo"] as const, 0, 3))(
  "%s is allowed, denied and answered from elsewhere, unless its window is first",
  async (name) => {
    const remote = await remoteTeam(name)
    const { team, client, exists, heldFor, pending, untilNoHookHolds } = remote
    await allowThenDeny(remote)

    const { requests } = await play(client, [askQuestion(client)], async () => {
      await client.prompt("Ask me")
      await team.earshot("reply", await heldFor("Which colour?"), "Teal")
    })
    expect(requests[1].latest).toContain('"Which colour?"="Teal"')

    // The approved command goes on running, so nothing but the window shows that its dialog has closed.
    const slow = "touch local; until [ -e enough ]; do sleep 0.1; done"
    await play(client, [{ shell: slow }], async () => {
      await client.prompt("Run one more")
      const id = await heldFor("touch local")
      await client.approve()
      await untilNoHookHolds()
      expect(await pending()).toEqual([])
      expect((await team.sandbox.run(["earshot", "reply", id, "no"])).stderr).toContain("is not open here")
      writeText(join(team.sandbox.repo, "enough"), "")
    })
    expect(exists("local")).toBe(true)

    client.model.script = inOrder({ shell: "touch never" })
    await client.prompt("Run the last")
    await heldFor("touch never")
    await client.kill()
    await untilNoHookHolds()
  },
)

test("Codex is answered from elsewhere while nobody looks, and shows its dialog as soon as someone attaches", async () => {
  const remote = await remoteTeam("codex")
  const { team, client, exists, heldFor, pending, untilNoHookHolds } = remote
  await allowThenDeny(remote)

  await play(client, [{ shell: "touch local" }], async () => {
    await client.prompt("Run one more")
    await heldFor("touch local")
    expect(await client.showsDialog()).toBe(false)
    const attach = ["tmux", "-S", team.sandbox.tmuxSocket, "attach", "-t", client.terminal.pane]
    await team.sandbox.openTerminal(attach, { env: { TMUX: "" } })
    await client.waitForDialog()
    await untilNoHookHolds()
    expect(await pending()).toMatchObject([
      { id: "codex", summary: expect.stringContaining("nobody is looking at"), command: attach.join(" ") },
    ])
    await client.approve()
  })
  expect(exists("local")).toBe(true)
})

test("a background subagent of Claude Code is answered from elsewhere, until someone attaches", async () => {
  const { team, client, exists, heldFor } = await remoteTeam("claude")
  const args = {
    description: "Help",
    prompt: "Do the subtask",
    subagent_type: "general-purpose",
    run_in_background: true,
  }
  const ofMain = inOrder({ tool: "Agent", args })
  const ofSubagent = inOrder({ shell: "touch first" }, { shell: "touch second" })
  client.model.script = (request) => (request.text.includes("Start a helper") ? ofMain : ofSubagent)(request)
  await client.prompt("Start a helper")
  const id = await heldFor("touch first")
  expect((await team.earshot("show", id)).request.subagent).toBe("general-purpose")
  await team.earshot("reply", id, "yes")
  await heldFor("touch second")
  expect(exists("first")).toBe(true)

  await team.sandbox.openTerminal(["tmux", "-S", team.sandbox.tmuxSocket, "attach", "-t", client.terminal.pane], {
    env: { TMUX: "" },
  })
  await client.approve()
  await client.waitFor("to run the second command", () => exists("second"))
})
