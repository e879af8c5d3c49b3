import { execSync } from "node:child_process"
import { createCaller } from "../../src/hub/team/gateway.js"
import { placeOf } from "../../src/shared/local/location.js"
import { gitFolder } from "./git-folder.js"
import { testClient } from "./team.js"
import { startWorkTeam } from "./work.js"

/** The team of four in a repository, whose commits are dated by the hub's clock. */
export async function startCodingTeam(dialect = "sqlite", { settings = "", hasCommit = true } = {}) {
  const team = await startWorkTeam(dialect, settings)
  const dated = () => ({ GIT_COMMITTER_DATE: `@${Math.floor(team.clock.now() / 1000)} +0000`, GIT_EDITOR: "true" })
  const main = gitFolder(team.root, dated).init()
  main.write(".git/info/exclude", ".earshot/\n")
  if (hasCommit) main.commit("README.md")

  /** A member that calls from a folder, with the helpers for git in it. */
  const workingIn = (name: string, folder: typeof main) => {
    const origin = { token: null, as: name, via: "api", hubUrl: "http://hub.test" } as const
    const client = testClient({
      call: (...args) =>
        createCaller(team.hub.dispatcher, { ...origin, callerLocation: { place: placeOf(folder.path) } }).call(...args),
    })
    /** The files that a task's diff command shows, if it is pasted into a shell in this folder. */
    const filesShownBy = (command: string) => {
      const shown = execSync(command, { cwd: folder.path, env: { PATH: process.env.PATH }, encoding: "utf8" })
      return [...shown.matchAll(/^diff --(?:git a\/|cc )(\S+)/gm)].map(([, file]) => file)
    }
    return { ...folder, ...client, filesShownBy }
  }
  /** A member in a new worktree, on a branch with its name. */
  const inWorktree = (name: string) => {
    main.git("worktree", "add", "-b", name, `.earshot/worktrees/${name}`)
    return workingIn(name, main.at(`.earshot/worktrees/${name}`))
  }
  return Object.assign(team, { main, workingIn, inWorktree })
}

export function subjectsOf({ code }): string[] {
  return code.commits.map(({ subject }) => subject)
}
