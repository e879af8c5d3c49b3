import { basename, join } from "node:path"
import { expect, test } from "vitest"
import { example, examples, maskIdsAndTimes, parseCommands, parseTranscript } from "../docs/pages.js"
import { KEY, scriptedModel } from "../support/hosted.js"
import { writeText } from "./harness/files.js"
import { inOrder } from "./harness/model/script.js"
import { waitFor } from "./harness/wait.js"
import { answer, newProject } from "./team.js"

// The docs' examples that need a client or a model, word for word.

async function succeed(sandbox, script: string, where = {}): Promise<string> {
  const { status, stdout, stderr } = await sandbox.run(["sh", "-ec", script], where)
  expect(status, stdout + stderr).toBe(0)
  return stdout
}

test("after connect, Claude Code asks a Codex that nobody has prompted for a review, and gets it", async () => {
  const { sandbox, earshot, create } = await newProject()
  const request = { to: "codex", kind: "request", text: "Please review my last commit." }
  const claude = await create("claude", { script: inOrder({ mcp: "msg_send", args: request }) })
  const codex = await create("codex", { script: inOrder(answer("The retry loop never ends.")) })

  const [connect, first, second] = parseCommands(example("earshot connect"))
  await succeed(sandbox, connect.join(" "))
  await codex.open({ command: first, trustHooks: true })
  await claude.open({ command: second })
  const prompted = await claude.prompt("Ask codex to review my last commit.")

  expect(prompted.text).toMatch(/Teammates: .*codex/)
  expect((await codex.waitForRequest("| Please review my last commit.")).latest).toContain("request from claude")
  expect((await claude.waitForRequest("| The retry loop never ends.")).latest).toContain("response from codex")
  expect((await earshot("status")).pending).toEqual([])
})

test("an anchor is started, and what it says is shown in another terminal", async () => {
  const { sandbox, create } = await newProject()
  const claude = await create("claude", { script: inOrder({ mcp: "say", args: { text: "The cache is cold." } }) })

  const [joining, run, watch] = parseCommands(example("earshot join ann"))
  await succeed(sandbox, joining.join(" "))
  const watching = await sandbox.openTerminal(watch)
  await claude.open({ command: run })

  expect((await claude.prompt("Find out why the build is slow")).text).toContain("As anchor")
  await waitFor("watch to show it", async () => (await watching.screen()).includes("The cache is cold."))
})

test("a correspondent is sent off, its report is pulled, and it is started again", async () => {
  const { sandbox, earshot, create } = await newProject()
  const report = { to: "human", kind: "ingest", text: "The key holds the build id", report: "x".repeat(2310) }
  const claude = await create("claude", { script: inOrder({ mcp: "msg_send", args: report }) })
  const asInTheDocs = (text: string) =>
    maskIdsAndTimes(text.replaceAll(sandbox.repo, "/code/shop").replace(`${basename(sandbox.repo)}-`, "shop-"))
      .replace(/ · .*/, "")
      .replace(/-\w{8}\.md/, ".md")
  const take = async ({ command, output }) =>
    expect(asInTheDocs(await succeed(sandbox, command, { env: claude.environment() }))).toBe(asInTheDocs(output))

  const [sendOff, pull] = parseTranscript(example("$ earshot worktree create"))
  await earshot("connect", "claude")
  await take(sendOff)
  await waitFor("the report", async () => (await earshot("inbox")).messages.length > 0)
  await take(pull)
  await take(parseTranscript(example("$ earshot restart"))[0])
})

test("a guest accepts its invitation, posts, and connects its clients", async () => {
  const { sandbox, earshot } = await newProject({ isRemote: true })
  const { invitation } = await earshot("invite", "lex")
  expect(await succeed(sandbox, example("earshot accept").replace("esi_…", invitation))).toContain("Claude Code")
  expect((await earshot("history", "coordination")).messages).toMatchObject([{ from: "lex" }])
})

test.for(examples("export ANTHROPIC_API_KEY"))("with one key the starter team answers, in example %$", async (text) => {
  const { sandbox } = await newProject()
  const { run, requests } = await scriptedModel("anthropic", "I plan the work.")
  const detour = join(sandbox.root, "detour.cjs")
  const toLoopback = `String(url).replace("https://api.anthropic.com/v1", "${run.url}")`
  writeText(detour, `const direct = fetch; globalThis.fetch = (url, init) => direct(${toLoopback}, init)`)

  const env = { NODE_OPTIONS: `--require ${detour}` }
  expect(await succeed(sandbox, text.replace("…", KEY), { env })).toContain("I plan the work.")
  expect(requests[0].headers["x-api-key"]).toBe(KEY)
})
