import { spawnSync } from "node:child_process"
import { chmodSync, existsSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { expect, test } from "vitest"
import { NODE_VERSIONS, nodeOfVersion } from "../../scripts/conda.mjs"
import { CHECKOUT, type Folder } from "../support/cli.js"
import { IS_SAMPLE } from "../support/matrix.js"
import { copySourceTo, newUserMachine, npm, tarballOn } from "./machine.js"
import { expectEveryInterfaceToWork } from "./smoke-test.js"

const SOURCES = { "a tarball": tarballOn, "a git URL": (machine) => `git+file://${copySourceTo(machine).path}` }
const ALL = NODE_VERSIONS.flatMap((major) => Object.keys(SOURCES).map((source) => ({ major, source })))
// The other files here run on this machine's own Node.
const SAMPLE = [{ major: NODE_VERSIONS.at(-1), source: "a tarball" }]

/** The machine with this Node first on its PATH, and with compilers that only note that they were wanted. */
function withNode(machine: Folder, major: number): Folder {
  const compilers = ["make", "cc", "c++", "gcc", "g++"].map((name) =>
    machine.write(`../compilers/${name}`, `#!/bin/sh\ntouch "$HOME/compiled"\nexit 1\n`),
  )
  for (const path of compilers) chmodSync(path, 0o755)
  const folders = [dirname(compilers[0]), dirname(nodeOfVersion(major)), machine.env.PATH]
  return machine.withEnv({ PATH: folders.join(delimiter) })
}

/** Runs the client test of the README's quick start on this install, with the real Claude Code and Codex. */
function runQuickStart(command: string[]) {
  const args = [join(CHECKOUT, "test", "clients", "run.mjs"), "examples", "--testNamePattern", "^after connect"]
  const env = { ...process.env, NO_COLOR: "1", EARSHOT_UNDER_TEST: JSON.stringify(command) }
  const { stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: "utf8" })
  return stdout + stderr
}

test.for(IS_SAMPLE ? SAMPLE : ALL)(
  "on Node $major, earshot installs from $source with no compiler, does the quick start, and survives a switch",
  async ({ major, source }) => {
    const plain = newUserMachine()
    const machine = withNode(plain, major)
    const prefix = machine.at("../global").path
    await npm(machine, "install", "--global", "--prefix", prefix, await SOURCES[source](plain))
    expect(existsSync(join(machine.env.HOME, "compiled"))).toBe(false)

    const command = join(prefix, "bin", "earshot")
    await expectEveryInterfaceToWork(machine, { command, home: join(prefix, "lib") })
    expect(runQuickStart([nodeOfVersion(major), command])).toMatch(/Tests +1 passed/)

    // Each Node in turn starts a hub on what the one before has stored.
    const teamOn = (version: number) => withNode(plain, version).at("../team").withCommand(command)
    let before = major
    for (const next of IS_SAMPLE ? NODE_VERSIONS.slice(0, 1) : NODE_VERSIONS) {
      await teamOn(before).json("send", "tess", `Written on ${before}, for ${next}.`)
      await teamOn(before).json("stop")
      const { json, stderr } = await teamOn(next).run("read", "--as", "tess", "--json")
      expect([json.messages, stderr]).toMatchObject([[{ text: `Written on ${before}, for ${next}.` }], ""])
      before = next
    }
  },
)
