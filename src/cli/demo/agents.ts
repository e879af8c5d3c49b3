import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { gunzipSync } from "node:zlib"
import { type Client, connect, type Message, type Task } from "../../agent/sdk/index.js"
import { BUGGY_LINE, FIXED_LINE, git, SOURCE_FILE } from "./project.js"

// The demo's agents: plain scripts on the SDK, each run as a process of its own in the demo's repository.

type Agent = (me: Client, message: Message) => Promise<unknown>

const here = process.cwd()

/** The request that Ralph is working for. */
let order: Message | null = null

const ralph: Agent = async (me, message) => {
  if (message.from === "human") return plan(me, message)
  const task = await taskBehind(me, message)
  if (task?.revises && task.state === "open") return revise(me, task)
  // The hub sends this notice when all of Ralph's tasks are finished.
  if (order && message.from === "earshot" && task?.intent === "deploy") {
    await me.reply(order, `Shipped. ${task.result}`, { kind: task.state === "done" ? "response" : "rejection" })
    order = null
  }
  return undefined
}

async function plan(me: Client, message: Message): Promise<unknown> {
  if (!/ship|release/i.test(message.text))
    return me.reply(message, 'I am a script, and know one job. Ask me to "ship it".')
  order = message
  const work = await me.call("addTask", { title: "Prepare the release candidate", owner: "ralph" })
  const review = await me.call("addTask", {
    title: "Test the release candidate",
    owner: "tess",
    reviews: work.id,
    intent: "test",
    complexity: "critical",
  })
  await me.call("addTask", { title: "Build the release", owner: "ira", after: review.id, intent: "deploy" })
  return me.call("finishTask", { id: work.id, result: `It is commit ${head()}.` })
}

async function revise(me: Client, task: Task): Promise<void> {
  await me.call("claimTask", { id: task.id })
  await me.call("reserve", { patterns: SOURCE_FILE })
  writeFileSync(SOURCE_FILE, readFileSync(SOURCE_FILE, "utf8").replace(BUGGY_LINE, FIXED_LINE))
  git(here, "commit", "--quiet", "--all", "--allow-empty", "--message", "Round discounted prices to whole cents")
  await me.call("finishTask", { id: task.id, result: `Fixed in commit ${head()}.` })
}

const tess: Agent = async (me, message) => {
  const task = await taskBehind(me, message)
  if (task?.intent === "deploy") return verify(me, message, task)
  const { isGreen, result, data } = runTests()
  if (!task) return me.reply(message, result, { kind: isGreen ? "approval" : "rejection", data })
  await me.call("claimTask", { id: task.id })
  const ending = task.reviews
    ? { verdict: isGreen ? ("approved" as const) : ("needs_iteration" as const) }
    : { failed: !isGreen }
  return me.call("finishTask", { id: task.id, result, data, ...ending })
}

function runTests() {
  const { NODE_TEST_CONTEXT, ...env } = process.env
  const { stdout } = spawnSync(process.execPath, ["--test", "--test-reporter=tap"], { encoding: "utf8", env })
  const count = (what: string) => Number(new RegExp(`^# ${what} (\\d+)`, "m").exec(stdout)?.[1] ?? 0)
  const data = { passed: count("pass"), failed: count("fail") }
  const [name, expected, actual] = [/^\s*not ok \d+ - (.*)/m, /expected: (.*)/, /actual: (.*)/].map(
    (line) => line.exec(stdout)?.[1],
  )
  const failure =
    name === undefined ? "" : `: "${name}"${expected === undefined ? "" : ` expected ${expected}, but got ${actual}`}`
  return {
    isGreen: data.failed === 0 && data.passed > 0,
    result: `${data.passed} passed, ${data.failed} failed${failure}.`,
    data,
  }
}

/** A good release is reported quietly. Only a bad one is worth a wake. */
async function verify(me: Client, message: Message, { data }: Task): Promise<unknown> {
  const { file } = data as { file: string }
  const isRight = gunzipSync(readFileSync(file)).includes(readFileSync(SOURCE_FILE))
  const text = `${file} ${isRight ? "holds" : "doesn't hold"} the code that I tested.`
  return me.reply(message, text, { kind: isRight ? "status_update" : "flag" })
}

/** Ira asks once, and leaves the decision to whoever watches the demo. */
let proposal: string | null = null

const ira: Agent = async (me, message) => {
  if (proposal && message.replyTo === proposal) return tagIfApproved(me, message)
  const task = await taskBehind(me, message)
  if (!task) {
    await me.reply(message, describeReleases())
    const text = "The release is built and verified. Shall I tag it as `v1.2.0`?"
    proposal ??= (await me.send("human", text, { kind: "proposal", ref: "commit:HEAD" })).id
    return undefined
  }
  await me.call("claimTask", { id: task.id })
  // The hub delivers this quietly, so it costs Ralph no turn.
  await me.send("ralph", "Got it, starting now, thanks!")
  const { name, version } = JSON.parse(readFileSync("package.json", "utf8"))
  const file = `release/${name}-${version}.tar.gz`
  mkdirSync("release", { recursive: true })
  git(here, "archive", "--output", file, "HEAD")
  return me.call("finishTask", {
    id: task.id,
    result: `${file} is built: ${statSync(file).size} bytes.`,
    data: { file },
  })
}

function tagIfApproved(me: Client, answer: Message): Promise<unknown> {
  const isApproved =
    answer.kind === "approval" || (answer.kind !== "rejection" && /^\s*(yes|ok|go)\b/i.test(answer.text))
  if (isApproved) git(here, "tag", "--force", "v1.2.0")
  return me.call("say", { text: isApproved ? `🟢 Commit ${head()} is tagged v1.2.0.` : "🟡 It stays untagged." })
}

function describeReleases(): string {
  const files = existsSync("release") ? readdirSync("release").map((name) => `release/${name}`) : []
  return (
    files.map((file) => `${file} has ${statSync(file).size} bytes.`).join(" ") ||
    "Nothing is built yet. Ask Ralph to ship."
  )
}

function head(): string {
  return git(here, "rev-parse", "--short", "HEAD")
}

async function taskBehind(me: Client, { ref }: Message): Promise<Task | null> {
  return ref?.type === "task" ? me.call("task", { id: ref.value }) : null
}

const me = await connect()
const act = { ralph, tess, ira, quinn: tess }[me.name]
// The demo holds the other end of this pipe, so its agents exit with it even if it is killed.
process.stdin.on("close", () => process.exit(0)).resume()
for await (const message of me.inbox()) {
  const isForAction =
    message.ref?.type === "task" ||
    message.requiresResponse ||
    (proposal !== null && message.replyTo === proposal) ||
    (message.from === "human" && message.kind === "message")
  if (isForAction) await act?.(me, message)
}
