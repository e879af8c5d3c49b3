import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { BUILT_COMMAND, MEMBERS, newFolder } from "../support/cli.js"
import { findProgram, skipWithout } from "../support/prerequisites.js"
import { isAlive } from "../support/processes.js"
import { connectAs, startScript } from "../support/sdk.js"
import { LISTENER, repositoryWithTmux, worktreeOf } from "../support/worktrees.js"

const AWKWARD = `-n "double" 'single' \`touch pwned\` $(touch pwned) $HOME \\ ; #{pane_id} é🙂\r\n\n\tend;`

function withCheckoutHook(repo, script: string) {
  chmodSync(repo.write(".git/hooks/post-checkout", `#!/bin/sh\n${script}\n`), 0o755)
}

async function refused(folder, ...args: string[]) {
  const { status, json } = await folder.run("worktree", ...args, "--json")
  expect(status, args.join(" ")).toBe(1)
  return `${json.error.message} ${json.error.hint}`
}

describe.skipIf(skipWithout("tmux", findProgram("tmux")))("worktrees", () => {
  test("a command starts in tmux with its name and its creator's variables, and gets 50 KB of prompt intact", async () => {
    const { repo, sessions } = repositoryWithTmux()
    withCheckoutHook(repo, "echo '{\"noise\": 1}'; echo noise >&2")
    await repo.json("info")
    const prompt = AWKWARD.repeat(700)
    const creator = repo.withEnv({ ONLY_HERE: "yes", CLAUDE_CODE_MESSAGING_TOKEN: "the creator's" }).withInput(prompt)

    const made = await creator.json(
      "worktree",
      "create",
      "scout",
      "--file",
      "-",
      "--command",
      LISTENER,
      "--timeout",
      "30s",
    )
    expect(made).toMatchObject({
      name: "scout",
      branch: "scout",
      role: "correspondent",
      program: { running: true, session: "project-scout" },
      prompt: { delivered: true, waitingOn: null },
    })
    expect(sessions()).toEqual(["project-scout"])
    await expect.poll(() => existsSync(join(made.path, "mail.json"))).toBe(true)
    const { messages } = JSON.parse(readFileSync(join(made.path, "mail.json"), "utf8"))
    expect(messages).toMatchObject([{ id: made.prompt.id, from: "human", text: prompt }])
    const env = readFileSync(join(made.path, "env.txt"), "utf8")
    expect(env.split("\n")).toEqual(expect.arrayContaining(["EARSHOT_AS=scout", "ONLY_HERE=yes"]))
    expect(env).not.toContain("MESSAGING_TOKEN")
    expect((await repo.json("worktree", "status", "scout")).uncommitted).toEqual(["env.txt", "mail.json"])
    expect(repo.git("status", "--porcelain")).toBe("?? earshot.yaml")
  })

  test("a prompt is not called delivered while nothing has taken it, and the answer says why", async () => {
    const { repo } = repositoryWithTmux()
    const create = (name, ...rest) => repo.json("worktree", "create", name, "--prompt", "ok", ...rest)
    const waiting = (why) => ({ prompt: { delivered: false, waitingOn: expect.stringMatching(why) } })

    expect(await create("deaf", "--command", "sleep 600", "--timeout", "300ms")).toMatchObject(
      waiting(/has not taken it yet/),
    )
    await create("broken", "--command", "echo no key; exit 3")
    await expect
      .poll(() => repo.json("worktree", "status", "broken"))
      .toMatchObject({
        ...waiting(/ended without taking it.*no key/),
        program: { running: false, exitStatus: 3 },
      })

    expect(await create("bare", "--as", "ralph")).toMatchObject({ ...waiting(/waits in the inbox/), program: null })
    expect((await repo.json("wait", "--as", "bare")).messages).toMatchObject([{ from: "ralph", text: "ok" }])
    expect((await repo.json("worktree", "status", "BARE")).prompt.delivered).toBe(true)
  })

  test("status follows the branch, the files and the reports, and remove destroys no work unless forced", async () => {
    const { repo, sessions } = repositoryWithTmux()
    const stubborn = "trap '' HUP; echo $$ > ../../../pid; while :; do sleep 1; done"
    const { path } = await repo.json("worktree", "create", "scout", "--command", stubborn)
    const scout = worktreeOf(repo, "scout").as("scout")
    for (const message of ["One", "Two"]) scout.git("commit", "--allow-empty", "--message", message)
    repo.git("commit", "--allow-empty", "--message", "Elsewhere")
    repo.git("config", "status.showUntrackedFiles", "no")
    scout.write("notes é.md", "# Found it\n")
    const report = await scout.json("send", "ralph", "Found it", "--kind", "ingest", "--ref", "file:notes é.md")

    const expected = { base: "main", ahead: 2, behind: 1, uncommitted: ["notes é.md"], reports: 1, state: "working" }
    expect((await scout.json("worktree", "list")).worktrees).toMatchObject([expected])
    expect((await repo.run("worktree", "status", "scout")).stdout).toMatch(
      /filed 1 report.*2 ahead, 1 behind.*notes é\.md.*tmux attach/s,
    )
    expect(await refused(repo, "remove", "scout")).toMatch(/uncommitted work in notes é\.md.*--force/)
    const pid = Number(readFileSync(join(repo.path, "pid"), "utf8"))
    expect(isAlive(pid)).toBe(true)

    expect(await repo.json("worktree", "remove", "scout", "--force")).toMatchObject({ branchKept: true, reports: 1 })
    expect([existsSync(path), sessions()]).toEqual([false, []])
    await expect.poll(() => isAlive(pid)).toBe(false)
    expect(repo.git("log", "-1", "--format=%s", "scout")).toBe("Two")
    await repo.untilState("scout", "retired")
    expect((await repo.json("pull", "--as", "ralph")).messages).toMatchObject([{ id: report.id }])
    expect((await repo.run("open", report.id, "--as", "ralph")).stdout).toBe("# Found it\n")
  })

  test("a client that runs in the worktree's own pane is stopped, and doesn't block the removal", async () => {
    const { repo } = repositoryWithTmux()
    const event = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "one" })
    const client = `echo '${event}' | CLAUDE_PID=$$ ${BUILT_COMMAND.join(" ")} hook claude; sleep 600`
    await repo.json("worktree", "create", "scout", "--command", client)
    const scout = async () => (await repo.json("status")).members.find(({ name }) => name === "scout")
    await expect.poll(scout).toMatchObject({ client: "claude" })
    await repo.json("worktree", "remove", "scout")
    expect(await scout()).toMatchObject({ state: "retired" })
  })

  test("a merged branch goes with its worktree, and the name can be used again with no old prompt", async () => {
    const { repo } = repositoryWithTmux()
    await repo.json("worktree", "create", "scout", "--prompt", "First")
    const scout = worktreeOf(repo, "scout")
    scout.git("commit", "--allow-empty", "--message", "Work")
    repo.git("merge", "scout")
    scout.git("checkout", "--detach")
    scout.git("commit", "--allow-empty", "--message", "On no branch")
    expect(await refused(repo, "remove", "scout")).toContain("commits that no branch has")
    scout.git("checkout", "scout")
    await repo.json("rename", "scout", "pathfinder")
    expect(await repo.json("worktree", "remove", "pathfinder")).toMatchObject({ name: "scout", branchKept: false })
    expect([repo.git("branch"), existsSync(join(repo.path, ".earshot"))]).toEqual(["* main", false])

    await repo.json("worktree", "create", "pathfinder", "--prompt", "Second", "--base", "main~1")
    expect((await repo.json("read", "--as", "pathfinder")).messages).toMatchObject([{ text: "Second" }])
    expect(worktreeOf(repo, "pathfinder").git("log", "-1", "--format=%s")).toBe("Start")
  })

  test("a worktree that was deleted or damaged by hand is shown as such, and can be removed", async () => {
    const { repo } = repositoryWithTmux()
    const [gone, damaged] = await Promise.all(["gone", "damaged"].map((name) => repo.json("worktree", "create", name)))
    rmSync(gone.path, { recursive: true })
    rmSync(join(damaged.path, ".git"))
    writeFileSync(join(damaged.path, "work.txt"), "")

    expect((await repo.run("worktree", "status", "gone")).stdout).toMatch(/is gone.*worktree remove gone/)
    expect((await repo.json("worktree", "list")).worktrees).toMatchObject(
      Array(2).fill({ missing: true, uncommitted: [] }),
    )
    await repo.json("worktree", "remove", "gone")
    expect(await refused(repo, "remove", "damaged")).toContain("holds files")
    await repo.json("worktree", "remove", "damaged", "--force")
    expect([repo.git("branch"), repo.git("worktree", "list").split("\n").length]).toEqual(["* main", 1])
    expect(await refused(repo, "status", "gone")).toContain("no worktree called")
  })

  test("each mistake gets its own message, and a failure at any step leaves nothing behind", async () => {
    const denying = `${MEMBERS}rules: [{ when: { contains: secret }, then: { deny: no secrets } }]\n`
    const { repo, bin, sideEffects } = repositoryWithTmux(denying)
    repo.git("branch", "taken")
    repo.git("branch", "group/member")
    const before = await sideEffects()
    const cases = [
      [["Tess"], /name Tess is taken/],
      [["qa"], /a group/],
      [["taken"], /branch called taken already/],
      [["../out"], /can't be a name/],
      [["a..b"], /can't be a name/],
      [["HEAD"], /not a valid name for a branch/],
      [["group"], /git could not make the worktree.*group\/member/],
      [["x", "--base", "nowhere"], /names no commit/],
      [["x", "--agent", "codex"], /codex is not on your PATH/],
      [["x", "--agent", "codx"], /Did you mean codex/],
      [["x", "--agent", "codex", "--command", "sh"], /not both/],
      [["x", "--command", "./missing --flag"], /"\.\/missing" is neither/],
      [["x", "--command", "touch ../../../ran", "--prompt", "A secret"], /no secrets/],
    ]
    for (const [args, message] of cases) expect.soft(await refused(repo, "create", ...args)).toMatch(message)

    const noServer = repo.withEnv({ TMUX: `${join(repo.path, "no", "such", "socket")},1,0` })
    expect(await refused(noServer, "create", "x", "--command", "sleep 600")).toContain("tmux could not start")
    withCheckoutHook(repo, "echo the hook says no >&2; exit 1")
    expect(await refused(repo, "create", "x")).toContain("the hook says no")
    expect(await sideEffects()).toEqual(before)

    for (const program of ["tmux", "git"]) {
      rmSync(join(bin, program))
      const args = program === "tmux" ? ["--command", "sh"] : []
      expect(await refused(repo, "create", "x", ...args)).toContain(`${program} is not on your PATH`)
    }
  })

  test("creating a worktree needs a git repository with a commit", async () => {
    const [plain, empty] = [newFolder(), newFolder()]
    await plain.json("init")
    empty.git("init")
    expect(await refused(plain, "create", "x")).toContain("not a git repository")
    expect(await refused(empty, "create", "x")).toContain("no commit yet")
  })

  test("mail flows while git works, and a creation that a killed hub left unfinished is rolled back and repeated", async () => {
    const { repo, sideEffects } = repositoryWithTmux()
    const [reached, released, left] = ["reached", "released", "left"].map((name) => join(repo.env.TMPDIR, name))
    withCheckoutHook(
      repo,
      `[ -e ${reached} ] && exit; touch ${reached}; until [ -e ${released} ]; do sleep 0.05; done; touch ${left}`,
    )
    const creating = repo.start("worktree", "create", "scout", "--prompt", "Look", "--json")
    try {
      await expect.poll(() => existsSync(reached)).toBe(true)
      await repo.json("send", "tess", "Not held up")
      await repo.killHub()
    } finally {
      writeFileSync(released, "")
    }
    await expect.poll(() => existsSync(left)).toBe(true)

    expect((await creating.ended).json).toMatchObject({ name: "scout", missing: false })
    expect((await sideEffects()).worktrees).toEqual(["scout"])
    expect((await repo.json("inbox", "--as", "scout")).messages).toHaveLength(1)
  })

  test("the SDK creates a worktree in one call and once for each key, and of two calls that race for a name one wins", async () => {
    const { repo } = repositoryWithTmux()
    const request = { name: "scout", prompt: "Look", command: LISTENER, wait: "30s" }
    const script = `const me = await connect(); console.log(JSON.stringify(await me.call("createWorktree", ${JSON.stringify(request)})))`
    expect((await startScript(repo, script).ended).json).toMatchObject({ prompt: { delivered: true } })

    const ralph = await connectAs(repo, "ralph")
    const create = (name, key) => ralph.call("createWorktree", { name, key, env: repo.env })
    const [first, again] = await Promise.all([create("once", "k"), create("once", "k")])
    expect(again).toEqual(first)
    const raced = await Promise.allSettled([create("twin", "a"), create("Twin", "b")])
    expect(raced.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"])
    await ralph.call("removeWorktree", { name: "once" })
    await create("once", "k")
    expect((await ralph.call("worktrees", {})).worktrees).toHaveLength(2)
  })
})
