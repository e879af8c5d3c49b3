import { existsSync, readFileSync, realpathSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { example } from "../docs/pages.js"
import { writeText } from "./harness/files.js"
import { Colleague, type Step, scriptOf } from "./harness/model/colleague.js"
import type { Sandbox } from "./harness/sandbox.js"
import { waitFor } from "./harness/wait.js"
import { newProject } from "./team.js"

// The README's second example, word for word, with real Claude Code and Codex. The clients have no permission but what
// `init --team` and `trust` give them, and the scripted agents learn their tasks' ids and diffs only from their mail.

const ROUTES = "// Routes\n\n\n\n// Later\n"

/** The tests need the ignored .env, and a dependency that only the set-up installs. */
const SHOP = {
  ".gitignore": ".env\nnode_modules\n",
  ".env": "CURRENCY=EUR\n",
  "package.json": JSON.stringify({ scripts: { test: "node test.js" }, dependencies: { money: "file:vendor/money" } }),
  "vendor/money/package.json": JSON.stringify({ name: "money", version: "1.0.0" }),
  "vendor/money/index.js": "exports.cents = 100\n",
  "src/routes.js": ROUTES,
  "test.js": `const fs = require("node:fs")
    require("money"), fs.readFileSync(".env")
    for (const file of fs.readdirSync("src")) require("./src/" + file)`,
}

/** Makes the repository, and gives a PATH that has npm, Claude Code and Codex, and no other client. */
async function prepareShop(sandbox: Sandbox): Promise<string> {
  const [bin, pinned, system] = sandbox.env.PATH.split(delimiter)
  sandbox.addCommand("npm", [process.execPath, realpathSync(join(dirname(process.execPath), "npm"))])
  for (const client of ["claude", "codex"]) sandbox.addCommand(client, [join(pinned, client)])
  writeText(join(sandbox.home, ".npmrc"), "offline=true\naudit=false\nupdate-notifier=false\n")
  for (const [name, content] of Object.entries(SHOP)) writeText(join(sandbox.repo, name), content)
  await sandbox.run(["npm", "install", "--package-lock-only"])
  await sandbox.git("add", "--all")
  await sandbox.git("commit", "--message=Open the shop")
  return [bin, system].join(delimiter)
}

const task = (args: object): Step => ({ mcp: "task", args })
const commit = (subject: string): Step => ({ shell: `git add --all && git commit -m "${subject}"` })
const idIn = (message: string) => /action claim, id (t\d+)/.exec(message)?.[1]

function gate() {
  let open = () => {}
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return { open, opened }
}

function cast(worktreeOf: (name: string) => string) {
  const inTurn = { cleo: gate(), rui: gate() }
  /** The model never answers, so the turn is under way when the team goes down. */
  const hang = (name: keyof typeof inTurn): Step => {
    return () => {
      inTurn[name].open()
      return new Promise(() => {})
    }
  }
  const added = (request) => [...request.latest.matchAll(/\bt\d+\b/g)][0][0]
  const assign = (title: string, owner: string): Step[] => [
    task({ action: "add", title, owner }),
    (request) => task({ action: "add", title: `Review: ${title}`, owner: "rui", reviews: added(request) }),
  ]
  const write = (name: string, file: string, content: string): Step => ({ edit: join(worktreeOf(name), file), content })

  const lena = new Colleague((message) => {
    if (message.includes("Add orders, refunds and invoices"))
      return [...assign("Add orders", "ada"), ...assign("Add refunds", "ben"), ...assign("Add invoices", "cleo")]
    const branches = /Branches: .*/.exec(message)?.[0]
    return branches ? [{ mcp: "say", args: { text: `All is reviewed. ${branches}` } }] : []
  })

  // Ada's first commit fails the check, and both she and Ben add a route on the same line.
  const ada = new Colleague((message) => {
    const [id, failed] = [idIn(message), /(t\d+)[\s\S]*ReferenceError: ordres/.exec(message)?.[1]]
    if (failed)
      return [
        write("ada", "src/orders.js", "exports.orders = []\n"),
        commit("Mend a typo"),
        task({ action: "done", id: failed, text: "Orders are in." }),
      ]
    if (!id) return []
    return [
      task({ action: "claim", id }),
      write("ada", "src/orders.js", "exports.orders = ordres\n"),
      { tool: "Read", args: { file_path: join(worktreeOf("ada"), "src/routes.js") } },
      write("ada", "src/routes.js", ROUTES.replace("Routes", "Routes: /orders")),
      commit("Add orders"),
      task({ action: "done", id, text: "Orders are in." }),
    ]
  })

  const ben = new Colleague((message) => {
    const id = idIn(message)
    if (!id) return []
    const change = message.includes("Revise")
      ? `sed -i 's|Routes: /refunds|Routes|; s|Later|Later: /refunds|' src/routes.js; echo 'exports.limit = 1' >> src/refunds.js`
      : `sed -i 's|Routes|Routes: /refunds|' src/routes.js; echo 'exports.refunds = []' > src/refunds.js`
    return [
      task({ action: "claim", id }),
      { shell: change },
      commit(message.includes("Revise") ? "Limit refunds" : "Add refunds"),
      task({ action: "done", id, text: "Refunds are in." }),
    ]
  })

  const cleo = new Colleague((message) => {
    const id = idIn(message)
    if (!id) return []
    return [
      task({ action: "claim", id }),
      write("cleo", "src/invoices.js", "exports.invoices = []\n"),
      hang("cleo"),
      commit("Add invoices"),
      task({ action: "done", id, text: "Invoices are in." }),
    ]
  })

  const diffs: string[] = []
  const rui = new Colleague((message) => {
    const id = idIn(message)
    if (!id) return []
    const judge: Step = ({ latest }) => {
      diffs.push(latest)
      const lacksLimit = latest.includes("+exports.refunds") && !latest.includes("+exports.limit")
      const [verdict, text] = lacksLimit ? ["needs_iteration", "Refunds need a limit."] : ["approved", "Good."]
      return task({ action: "done", id, verdict, text })
    }
    const isFirst = rui.heard.filter(idIn).length === 1
    return [
      task({ action: "claim", id }),
      ...(isFirst ? [hang("rui")] : []),
      { shell: /Diff: (.*)/.exec(message)[1] },
      judge,
    ]
  })

  return { team: { lena, ada, ben, cleo, rui }, diffs, areInTurn: Promise.all([inTurn.cleo.opened, inTurn.rui.opened]) }
}

test("init --team, trust, up and one sentence give reviewed branches that pass their tests", {
  timeout: 480_000,
}, async () => {
  const { sandbox, earshot, create } = await newProject()
  const worktreeOf = (name: string) => join(sandbox.repo, ".earshot", "worktrees", name)
  const { team, diffs, areInTurn } = cast(worktreeOf)
  onTestFinished(({ task }) => {
    if (task.result?.state !== "fail") return
    for (const [name, { heard, requests }] of Object.entries(team))
      console.error(`--- ${name} heard:\n${heard.join("\n")}\n--- last:\n${requests.at(-1)?.latest}`)
  })
  const claude = await create("claude", { script: scriptOf(team), permissions: "ask" })
  const codex = await create("codex", { script: scriptOf(team) })
  const env = { ...claude.environment(), ...codex.environment(), PATH: await prepareShop(sandbox) }
  const run = (line: string) => sandbox.run(["sh", "-c", line], { env })
  const succeed = async (line: string) => {
    const { status, stdout, stderr } = await run(line)
    expect(status, stdout + stderr).toBe(0)
    return stdout
  }
  const stateOfTasks = async () => (await earshot("task", "list")).tasks.map(({ id, state }) => `${id} ${state}`).join()
  const [init, trust, up, send] = example("earshot init --team").trim().split("\n")

  await succeed(init)
  expect(await succeed(trust)).toContain("lets Codex commit")
  const first = (await run(up)).stdout
  expect(first.match(/^\w+(?= .* ready )/gm), first).toEqual(["lena", "ada", "cleo"])
  expect(first).toContain("Each of ben and rui asks you to review and trust earshot's hooks")
  expect(first).toContain("Attach to ben, answer")
  await codex.adopt(/^ben .* -t (\S+)/m.exec(first)[1])
  await codex.trustHooks()
  await codex.waitUntilIdle()
  expect((await succeed(up)).match(/^\w+ .* ready /gm)).toHaveLength(5)
  expect([...claude.model.requests, ...codex.model.requests]).toEqual([])

  await succeed(send)
  await areInTurn
  await waitFor("orders and refunds", async () => /t1 done.*t3 done/.test(await stateOfTasks()))
  expect((await earshot("overlaps")).overlaps).toEqual(
    [{ members: ["ada", "ben"], files: ["src/routes.js"], conflicts: ["src/routes.js"] }].map((overlap) =>
      expect.objectContaining(overlap),
    ),
  )

  const before = await stateOfTasks()
  await succeed("earshot down")
  expect((await sandbox.run(["tmux", "list-sessions"])).stdout).toBe("")
  await earshot("stop")
  expect([await stateOfTasks(), existsSync(join(worktreeOf("cleo"), "src/invoices.js"))]).toEqual([before, true])
  expect((await succeed(up)).match(/ready +resumed/g)).toHaveLength(5)

  const report = await waitFor("the lead's word", async () =>
    (await earshot("inbox")).messages.find(({ text }) => text.startsWith("All is reviewed.")),
  )
  expect(report.text).toMatch(/Branches: earshot\/ada \(t1\), earshot\/ben \(t3, t7\) and earshot\/cleo \(t5\)/)
  expect((await earshot("inbox")).messages.filter(({ id }) => id !== report.id)).toEqual([])

  // The lead added six tasks, and the hub the revision and its review.
  const { tasks } = await earshot("task", "list")
  expect(tasks.map(({ state }) => state)).toEqual(Array(8).fill("done"))
  expect(
    tasks.filter(({ reviews }) => reviews).map(({ reviews, owner, verdict }) => `${reviews} ${owner} ${verdict}`),
  ).toEqual(["t1 rui approved", "t3 rui needs_iteration", "t5 rui approved", "t7 rui approved"])
  expect((await earshot("task", "show", "t1")).code).toMatchObject({
    branch: "earshot/ada",
    files: ["src/orders.js", "src/routes.js"],
  })
  expect(diffs.map((diff) => /\+exports\.(\w+)/.exec(diff)?.[1]).sort()).toEqual([
    "invoices",
    "limit",
    "orders",
    "refunds",
  ])
  expect(team.ben.heard.filter((message) => message.includes("git can't merge src/routes.js"))).toHaveLength(1)
  expect(team.cleo.requests.at(-1).text).toContain("exports.invoices = []")

  const { events } = await earshot("audit", "--limit", "1000")
  expect(events.filter(({ type }) => type === "stall.began")).toEqual([])

  const usage = await earshot("usage")
  for (const name of Object.keys(team))
    expect(usage.members.find((one) => one.name === name).output, name).toBeGreaterThan(0)

  await sandbox.git("merge", "--no-edit", "earshot/ada", "earshot/ben", "earshot/cleo")
  await succeed("npm ci && npm test")
  expect(readFileSync(join(sandbox.repo, "src/routes.js"), "utf8")).toMatch(/\/orders.*\/refunds/s)
})
