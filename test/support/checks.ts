import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { createCaller } from "../../src/hub/team/gateway.js"
import { placeOf } from "../../src/shared/local/location.js"
import { gitFolder } from "./git-folder.js"
import { testClient } from "./team.js"
import { temporaryFolder } from "./temporary-folder.js"

/** Time enough for git and a shell on a loaded machine. */
export const PATIENTLY = { timeout: 30_000, interval: 10 }

/** A check that prints the file `log`, and passes if there is no file `bug`. The test can hold it up. */
export function controlledCheck() {
  const folder = temporaryFolder()
  const [script, runs, hold] = ["check.sh", "runs", "hold"].map((name) => join(folder, name))
  const lines = [`echo "$$ $PWD" >> ${runs}`, `while [ -e ${hold} ]; do sleep 0.02; done`, "cat log", "! test -e bug"]
  writeFileSync(script, lines.join("\n"))
  const listRuns = () =>
    (existsSync(runs) ? readFileSync(runs, "utf8").trim().split("\n") : [])
      .map((line) => line.split(" "))
      .map(([pid, cwd]) => ({ pid: Number(pid), cwd }))
  return {
    command: `sh ${script}`,
    runs: listRuns,
    hold: () => writeFileSync(hold, ""),
    release: () => rmSync(hold),
    /** Returns the run with this number, counted from 1, once it has begun. */
    async begun(count = 1) {
      await expect.poll(() => listRuns().length, PATIENTLY).toBe(count)
      return listRuns()[count - 1]
    },
  }
}

/** Makes a test team's folder a repository, with a trusted check. `recipe` holds more lines for `worktrees`. */
export async function withCheck(team, recipe = "") {
  const check = controlledCheck()
  const members = readFileSync(join(team.root, "earshot.yaml"), "utf8")
  const main = gitFolder(team.root).init()
  main.write("log", "All well.\n")
  main.git("add", "log")
  main.commit(".gitignore", ".earshot\nearshot.yaml\n.env\nbuilt\n")
  const setRecipe = (lines: string) => team.editSettings(`${members}\nworktrees: { ${lines} }\n`)
  setRecipe(`check: ${check.command}, ${recipe}`)
  await team.human.call("trust", {})

  const clientIn = (cwd: string, as: string) =>
    testClient({
      call: (...args) =>
        createCaller(team.hub.dispatcher, {
          token: null,
          as,
          callerLocation: { place: placeOf(cwd) },
          via: "api",
          hubUrl: "http://hub.test",
        }).call(...args),
    })
  const task = (id = "t1") => team.human.call("task", { id })
  return {
    check,
    main,
    setRecipe,
    clientIn,
    /** A member in a worktree of its own, with helpers for both. */
    worker(name: string) {
      main.git("worktree", "add", "-b", name, `.earshot/worktrees/${name}`)
      const folder = main.at(`.earshot/worktrees/${name}`)
      return { ...folder, ...clientIn(folder.path, name) }
    },
    /** Returns the task, once it is no longer being checked. */
    async checked(id = "t1") {
      await expect.poll(async () => (await task(id)).state, PATIENTLY).not.toBe("checking")
      return task(id)
    },
    /** Returns what keeps the task's check from running, once something does. */
    async obstacle(id = "t1") {
      await expect.poll(async () => (await task(id)).check.obstacle, PATIENTLY).not.toBeNull()
      return (await task(id)).check.obstacle
    },
  }
}
