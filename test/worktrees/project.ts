import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { gitFolder } from "../support/git-folder.js"
import { startTeam } from "../support/team.js"

/** A hub in this process, in a repository with a commit. `worktrees` is that part of the settings, and is trusted. */
export async function newProject(worktrees: object = {}) {
  const team = await startTeam("sqlite", "members: { ralph: { role: lead }, ann: { role: anchor } }")
  const main = gitFolder(team.root).init()
  main.commit(".gitignore", ".earshot\n.env*\nnode_modules\nsecrets/\nearshot.yaml\n")
  const configure = async (changed: object, { isTrusted = true } = {}) => {
    team.editSettings(
      JSON.stringify({ members: { ralph: { role: "lead" } }, worktrees: { folder: "trees", ...changed } }),
    )
    if (isTrusted) await team.human.call("trust", {})
  }
  await configure(worktrees)

  return {
    team,
    main,
    configure,
    create: (name: string, rest = {}) => team.human.call("createWorktree", { name, ...rest }),
    remove: (name: string) => team.human.call("removeWorktree", { name }),
    read: (name: string, file: string) => readFileSync(join(team.root, "trees", name, file), "utf8"),
    untilThere: (file: string) => expect.poll(() => existsSync(join(team.root, file)), { timeout: 30_000 }).toBe(true),
    /** Everything that creating a worktree can leave behind. */
    sideEffects: async () => ({
      branches: main.git("branch"),
      checkouts: main.git("worktree", "list"),
      folders: existsSync(join(team.root, "trees")) && readdirSync(join(team.root, "trees")),
      members: (await team.human.call("status", {})).members.flatMap(({ name, state }) =>
        state === "retired" ? [] : name,
      ),
      worktrees: (await team.human.call("worktrees", {})).worktrees.map(({ name }) => name),
    }),
  }
}
