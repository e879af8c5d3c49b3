import { appendFileSync, readFileSync, writeFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { onTestFinished } from "vitest"
import type { Dialect } from "../../src/hub/store/database.js"
import { placeOf } from "../../src/shared/local/location.js"
import { gitFolder } from "./git-folder.js"
import { findProgram } from "./prerequisites.js"
import { startTeam, testClient } from "./team.js"
import { temporaryFolder } from "./temporary-folder.js"
import { callerFrom } from "./windows.js"

const MEMBERS = "members: { lena: { role: lead }, ada: {}, bob: {}, cy: {} }"

/** Thirty numbered lines, of which some are replaced. */
export function lines(replaced: Record<number, string> = {}, name = "line"): string {
  return Array.from({ length: 30 }, (_, index) => `${replaced[index] ?? `${name} ${index}`}\n`).join("")
}

/** A team in a repository that has `a.txt`, `b.txt` and `lib/c.txt`. */
export async function teamInRepository(dialect: Dialect = "sqlite", settings = MEMBERS) {
  const team = await startTeam(dialect, settings)
  const main = gitFolder(team.root).init()
  appendFileSync(join(team.root, ".git/info/exclude"), "/.earshot\n/earshot.yaml\n")
  main.write("a.txt", lines())
  main.write("b.txt", lines({}, "b"))
  main.write("lib/c.txt", lines({}, "c"))
  main.git("add", ".")
  main.git("commit", "--message=Start")
  const outside = temporaryFolder()

  /** An agent that runs its commands in this folder. It has run one. */
  async function agentIn(name: string, folder: ReturnType<typeof gitFolder>) {
    const client = testClient({
      call: (...args) => callerFrom(team, { place: placeOf(folder.path) }, name).call(...args),
    })
    const stir = () => client.send("human", "Still at it", { kind: "ingest" })
    await stir()
    return { ...folder, ...client, stir }
  }

  function addWorktree(name: string, start = "main") {
    main.git("worktree", "add", "-b", `feat/${name}`, join(outside, name), start)
    return gitFolder(join(outside, name))
  }

  const overlaps = () => team.human.call("overlaps", {})
  return {
    team,
    main,
    agentIn,
    addWorktree,
    /** An agent in a new worktree, on the branch `feat/NAME`. */
    agent: (name: string, start?: string) => agentIn(name, addWorktree(name, start)),
    overlaps,
    /** As in `{ "ada bob": [files, conflicts] }`. */
    found: async () =>
      Object.fromEntries((await overlaps()).overlaps.map((one) => [one.members.join(" "), [one.files, one.conflicts]])),
  }
}

/** Puts a wrapper before the git of hubs in this process. `before` is shell code that it runs first. */
export function wrapGit(before = "") {
  const folder = temporaryFolder()
  const log = join(folder, "calls")
  writeFileSync(log, "")
  // Only the hub's calls have this variable, and the test's own don't.
  const script = `#!/bin/sh\n[ -z "$GIT_OPTIONAL_LOCKS" ] || echo "$PWD $*" >> '${log}'\n${before}\nexec '${findProgram("git")}' "$@"\n`
  writeFileSync(join(folder, "git"), script, { mode: 0o755 })
  const { PATH } = process.env
  process.env.PATH = `${folder}${delimiter}${PATH}`
  onTestFinished(() => void Object.assign(process.env, { PATH }))
  return {
    /** The calls since the last time, each as its folder and its arguments. */
    takeCalls() {
      const calls = readFileSync(log, "utf8").split("\n").filter(Boolean)
      writeFileSync(log, "")
      return calls
    },
  }
}
