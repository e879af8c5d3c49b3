// The cost of hooks, commands and the hub, compared with a Node process that does nothing.
import assert from "node:assert/strict"
import { readFileSync, renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import { root } from "../../scripts/project.mjs"
import { withTeam } from "../team.mjs"
import { idleHub } from "./idle-hub.mjs"
import { medians, TEXT, timed } from "./measuring.mjs"

export const commands = () => withTeam({ members: ["ralph", "tess", "ira"] }, measure)

const READ_TOOL_CALL = {
  tool_name: "Read",
  tool_input: { file_path: "notes.md" },
  tool_response: { content: TEXT.repeat(30) },
}

/**
 * Returns a function that runs a hook as Claude Code does, by the command that `connect` wrote. This process plays the
 * client.
 */
function installHooks({ cwd, earshot, run }) {
  earshot("connect", "claude")
  const { hooks } = JSON.parse(readFileSync(join(cwd, ".claude", "settings.local.json"), "utf8"))
  return (event) =>
    run(["sh", "-c", hooks[event][0].hooks[0].command], {
      input: JSON.stringify({ session_id: "bench", cwd, hook_event_name: event, ...READ_TOOL_CALL }),
      env: { CLAUDE_PID: String(process.pid), CLAUDE_PROJECT_DIR: cwd },
    })
}

async function withoutCodeCache(work) {
  const cache = join(root, ".cache")
  const aside = join(root, "node_modules", `.compiled-${process.pid}`)
  renameSync(cache, aside)
  try {
    return await work()
  } finally {
    rmSync(cache, { recursive: true, force: true })
    renameSync(aside, cache)
  }
}

async function measure(team) {
  const { earshot, run } = team
  const hook = installHooks(team)
  hook("SessionStart")
  hook("UserPromptSubmit")
  const human = await team.clientOf("human")
  await human.send("ira", TEXT)
  const withMailFor = (name, work) => async () => {
    await human.send(name, TEXT)
    return timed(() => assert.ok(work().includes(TEXT.slice(0, 40)), `${name} was not shown its mail`))
  }

  const node = () => timed(() => run([process.execPath, "-e", "0"]))
  const warm = await medians(31, {
    node,
    idle: () => timed(() => assert.equal(hook("PostToolUse"), "")),
    mail: withMailFor("claude", () => hook("PostToolUse")),
    send: () => timed(() => earshot("send", "ralph", TEXT)),
    inbox: () => timed(() => assert.equal(earshot("inbox", "--as", "ira").messages.length, 1)),
    read: withMailFor("tess", () => JSON.stringify(earshot("read", "--as", "tess"))),
  })
  const first = () => {
    earshot("stop")
    return timed(() => earshot("status"))
  }
  const cold = await medians(15, { node, first, firstEver: () => withoutCodeCache(first) })
  await first()
  const idleness = await idleHub({ ...team, pid: earshot("info").pid })

  const toNode = (name, ours, maxRatio) => ({
    name: `${name} : node -e 0`,
    ours,
    theirs: warm.node,
    unit: "ms",
    maxRatio,
  })
  return [
    toNode("after-tool hook with nothing new", warm.idle, 0.25),
    toNode("after-tool hook with mail", warm.mail, 1.5),
    ...["send", "inbox", "read"].map((command) => toNode(command, warm[command], 1.5)),
    { ...toNode("first command", cold.first, 10), theirs: cold.node },
    { ...toNode("first command after installing", cold.firstEver), theirs: cold.node },
    ...idleness,
  ]
}
