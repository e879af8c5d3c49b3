import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { processInfo } from "../../src/core/processes.js"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES, type Client, traitsOf } from "./harness/client.js"
import { inOrder, type ModelRequest } from "./harness/model/script.js"
import { processesWithHome } from "./harness/processes.js"
import { waitFor } from "./harness/wait.js"
import { newProject, newTeam, turn } from "./team.js"

type Project = Pick<Awaited<ReturnType<typeof newProject>>, "sandbox">

/** As the human, from a terminal in which the client would reach its model. */
async function create({ sandbox }: Project, client: Client, ...args: string[]) {
  const command = [
    "earshot",
    "worktree",
    "create",
    "scout",
    "--agent",
    client.name,
    "--timeout",
    "80s",
    "--json",
    ...args,
  ]
  const { status, stdout } = await sandbox.run(command, { env: client.environment() })
  expect(status, stdout).toBe(0)
  const made = JSON.parse(stdout)
  await client.adopt(made.program.session)
  return made
}

test("an anchor sends off two correspondents, hears nothing of them until asked, and gives one briefing", async () => {
  const team = await newTeam()
  const { sandbox, earshot } = team
  await earshot("join", "ann", "--role", "anchor")
  const watch = await sandbox.openTerminal(["earshot", "watch"])

  // Codex's hooks are reviewed once for the repository. It writes in a sandbox, so it can't write to the dropbox itself.
  const codex = await team.open("codex", { args: ["--no-daemon"] })
  await codex.quit()
  const anchor = await team.open("claude", { env: { EARSHOT_AS: "ann" } })

  let letThemFile = () => {}
  const mayFile = new Promise<void>((resolve) => {
    letThemFile = resolve
  })
  const correspondent = (topic: string) =>
    inOrder(
      async ({ text, latest }) => {
        expect(latest).toContain(`Look into the ${topic}.`)
        expect(text).toContain("to ann, kind ingest")
        await mayFile
        return {
          mcp: "msg_send",
          args: { to: "ann", kind: "ingest", text: `HEADLINE on ${topic}`, report: `# FINDINGS on ${topic}` },
        }
      },
      { say: "Filed." },
    )
  codex.model.script = correspondent("queue")

  // The other correspondent is the anchor's own client, and so talks to the same model server.
  const isAnchors = ({ text }: ModelRequest) => !text.includes("You are cache (correspondent)")
  const anchorsRequests = () => anchor.model.requests.filter(isAnchors)
  const [cache, anchorsSteps] = [correspondent("cache"), []]
  anchor.model.script = (request) => (isAnchors(request) ? (anchorsSteps.shift() ?? { say: "Done." }) : cache(request))
  async function ask(prompt: string, ...steps) {
    const from = anchorsRequests().length
    anchorsSteps.push(...steps, { say: `Over, after ${from}.` })
    await anchor.prompt(prompt)
    // Starting and removing programs is never allowed in advance.
    for (const _ of steps.filter(({ mcp }) => mcp?.startsWith("worktree_"))) await anchor.approve()
    await anchor.waitForScreen(`Over, after ${from}.`)
    await team.settle(anchor, "ann")
    return anchorsRequests().slice(from)
  }

  const sentOff = await ask(
    "Find out why it is slow",
    { mcp: "worktree_create", args: { name: "cache", prompt: "Look into the cache." } },
    { mcp: "worktree_create", args: { name: "queue", prompt: "Look into the queue.", agent: "codex" } },
  )
  expect(sentOff[0].text).toContain("As anchor")
  for (const { latest } of sentOff.slice(1)) expect(latest).toContain("The prompt is delivered.")

  letThemFile()
  const inbox = async () => (await earshot("inbox", "--as", "ann")).messages
  await waitFor("both reports", async () => (await inbox()).length === 2)
  for (const name of ["cache", "queue"]) await team.untilState(name, "idle")
  // A hub that starts polls every client.
  await earshot("stop")
  const { worktrees } = await earshot("worktree", "list")
  expect(worktrees).toMatchObject(Array(2).fill({ reports: 1, state: "idle", uncommitted: [] }))
  expect(anchorsRequests()).toHaveLength(sentOff.length)
  expect(codex.model.requests[0].tools.filter((tool) => /earshot.*(msg_send|worktree_)/.test(tool))).toEqual([
    expect.stringContaining("msg_send"),
  ])

  // A turn about something else runs every hook, and a wake for other mail polls the clients.
  await ask("What time is it", { shell: "date" })
  await team.send("ann", "Unrelated")
  await anchor.waitForRequest("| Unrelated")
  await team.settle(anchor, "ann")
  const reports = await inbox()
  const aboutThem = new RegExp(
    `.{0,80}(${["HEADLINE on", "FINDINGS on", ...reports.map(({ id }) => id)].join("|")}).{0,80}`,
  )
  expect(aboutThem.exec(JSON.stringify(anchorsRequests().map(({ body }) => body)))?.[0]).toBeUndefined()
  expect([await team.wakesOf("ann"), ...(await Promise.all(reports.map(({ id }) => team.stateOf(id))))]).toEqual([
    1,
    "queued",
    "queued",
  ])

  const briefing = await ask(
    "What is new",
    { mcp: "msg_pull" },
    { mcp: "msg_pull" },
    { mcp: "say", args: { text: "Both are to blame.", display: "- cache\n- queue" } },
  )
  expect(briefing[1].latest.match(/HEADLINE on \w+/g).sort()).toEqual(["HEADLINE on cache", "HEADLINE on queue"])
  expect(briefing[2].latest).toContain("No reports.")
  expect(briefing[3].latest).toContain("human is listening.")
  await waitFor("watch to show the briefing", async () =>
    /Both are to blame\.\n│\n│ - cache/.test(await watch.screen()),
  )

  await ask("Clean up", ...["cache", "queue"].map((name) => ({ mcp: "worktree_remove", args: { name } })))
  expect(worktrees.filter(({ path }) => existsSync(path))).toEqual([])
  expect(await sandbox.git("branch")).toBe("* main\n")
  expect((await sandbox.run(["tmux", "-S", sandbox.tmuxSocket, "list-sessions"])).stdout).not.toContain("repo-")
  for (const { id, from, ref } of reports) {
    expect((await team.member(from)).state).toBe("retired")
    expect([(await earshot("open", id)).content, readFileSync(ref.value, "utf8")]).toEqual(
      Array(2).fill(`# FINDINGS on ${from}`),
    )
  }
})

const LINE = `"double" 'single' \`touch pwned\` $(touch pwned) $HOME \\ ; @README.md <b> é🙂\n\n\tindented`
const PROMPT = `--help /clear\n${Array.from({ length: 600 }, (_, index) => `${index} ${LINE}`).join("\n")}`

test.each(sampled(CLIENT_NAMES, 2))(
  "%s is connected and started with 50 KB of prompt, once and intact, and is woken later",
  async (name) => {
    const team = await newTeam()
    const client = await team.create(name)
    const file = join(team.sandbox.root, "prompt")
    writeFileSync(file, PROMPT)

    const made = await create(team, client, "--file", file, "--role", "anchor")
    if (client.reviewsHooks) {
      expect(made.prompt).toMatchObject({ delivered: false, waitingOn: expect.stringContaining("review and trust") })
      await client.trustHooks()
    } else expect(made.prompt.delivered, await client.screen()).toBe(true)

    const request = await client.waitForRequest("your first message")
    const shown = traitsOf(name).escapesFirstMessage ? PROMPT.replaceAll("<b>", "&lt;b&gt;") : PROMPT
    expect(request.latest.includes(shown), request.latest.slice(0, 1500)).toBe(true)
    expect([request.text, request.tools.join()]).toEqual([
      expect.stringContaining("As anchor"),
      expect.stringContaining("worktree_create"),
    ])
    expect(request.text).not.toContain("| --help")
    const end = `end of [${made.prompt.id}]`
    expect(request.text.split(shown).map((part) => part.includes(end))).toEqual([true, true])
    expect(request.latest).toContain(`It ends at the line "${end}".\n\n--help`)
    const commandLines = processesWithHome(team.sandbox.home)
      .map((pid) => processInfo(pid)?.argv.join(" "))
      .join("\n")
    expect(commandLines).toContain(
      traitsOf(name).hidesArguments ? `\n${name}\n` : `your first message [${made.prompt.id}]`,
    )
    expect(commandLines).not.toContain("touch pwned")
    await team.settle(client, "scout")
    expect([client.model.requests.length, await team.wakesOf("scout")]).toEqual([1, 0])
    expect(await team.earshot("worktree", "status", "scout")).toMatchObject({
      prompt: { delivered: true },
      uncommitted: [],
    })

    expect(await team.stateOf(made.prompt.id)).toBe("read")
    // Its standard input was a pipe, and it must still take keys.
    if (name === "claude") await turn(client, "Hello")

    await team.wake(client, "Anything else?", "scout")
    await team.earshot("worktree", "remove", "scout")
    expect([existsSync(made.path), (await team.member("scout")).state]).toEqual([false, "retired"])
  },
)

test.each(["claude", "codex", "gemini", "pi"] as const)(
  "%s in a folder that it doesn't trust: the prompt is said to wait on that",
  async (name) => {
    const project = await newProject()
    const client = await project.create(name, { isTrusted: false })
    const { prompt } = await create(project, client, "--prompt", "Look around.")
    expect(prompt, await client.screen()).toMatchObject({
      delivered: false,
      waitingOn: expect.stringContaining("trust the folder"),
    })
    // Gemini CLI may send its first prompt behind the dialog, but that only names the message.
    if (name === "gemini") expect(client.model.requests.map(({ text }) => text).join()).not.toContain("Look around.")
    else expect(client.model.requests).toEqual([])
  },
)

test("a Codex that is opened by hand in a worktree is its member, and gets the prompt that waited", async () => {
  const team = await newTeam()
  const { sandbox, earshot } = team
  // What connect adds to a tracked file is no work of the agent's.
  mkdirSync(join(sandbox.repo, ".codex"))
  writeFileSync(join(sandbox.repo, ".codex", "config.toml"), "# The project's own\n")
  await sandbox.git("add", ".codex")
  await sandbox.git("commit", "--message=Configure")
  const client = await team.create("codex")
  await earshot("connect", "codex")

  const { path } = await earshot("worktree", "create", "scout", "--prompt", "Look around.", "--role", "lead")
  await client.launch({ cwd: path })
  await client.trustHooks()
  const request = await client.waitForRequest("| Look around.")
  expect(request.text).toContain("You are scout (lead)")
  expect(request.tools.join()).toContain("worktree_create")
  await team.settle(client, "scout")

  const refused = await sandbox.run(["earshot", "worktree", "remove", "scout"])
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("scout is at work there")])
  await client.quit()
  await earshot("worktree", "remove", "scout")
})

test("a Codex anchor has the worktree tools though another window was there first", async () => {
  const team = await newTeam()
  await team.earshot("join", "ann", "--role", "anchor")
  const plain = await team.open("codex")
  expect((await turn(plain, "Hello"))[0].tools.join()).not.toContain("worktree_create")
  const anchor = await team.open("codex", { command: ["earshot", "run", "codex", "--as", "ann"] })
  expect((await turn(anchor, "Hello"))[0].tools.join()).toContain("worktree_create")
})

test("settings that can't be edited stop worktree create, and a later failure undoes the connecting", async () => {
  const { sandbox, earshot } = await newProject()
  const attempt = async () =>
    (await sandbox.run(["earshot", "worktree", "create", "x", "--agent", "claude", "--prompt", "A secret"])).stderr
  const settings = join(sandbox.home, ".claude.json")
  writeFileSync(settings, "{ broken")
  expect(await attempt()).toContain(".claude.json was left as it is")

  rmSync(settings)
  writeFileSync(
    join(sandbox.repo, "earshot.yaml"),
    "rules: [{ when: { contains: secret }, then: { deny: no secrets } }]",
  )
  expect(await attempt()).toContain("no secrets")
  expect([existsSync(settings), await sandbox.git("status", "--porcelain", "--ignored", "--branch")]).toEqual([
    false,
    "## main\n?? earshot.yaml\n",
  ])
  expect((await earshot("status")).members).toHaveLength(1)
})
