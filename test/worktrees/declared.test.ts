import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { expect, test } from "vitest"
import { gitFolder } from "../support/git-folder.js"
import { repositoryWithClient } from "../support/restarts.js"
import { temporaryFolder } from "../support/temporary-folder.js"

test("up sets a member's worktree up in its repository, and brings back one that was deleted or removed", async () => {
  const { repo, starts, flag } = repositoryWithClient()
  const api = gitFolder(temporaryFolder()).at("api").init()
  api.commit(".gitignore", ".env\nready\n")
  api.write(".env", "the API's")
  await repo.json("link", api.path)
  const settings = {
    members: { ada: { run: { client: "claude", branch: "feat/ada", repository: "api" } } },
    worktrees: {
      copy: [".env"],
      setup: "false",
      repositories: { api: { setup: '[ -e "$HOME/online" ] && touch ready' } },
    },
  }
  writeFileSync(join(repo.path, "earshot.yaml"), JSON.stringify(settings))
  await repo.json("trust")
  const ada = api.at(".earshot/worktrees/ada")
  const contents = () => [".env", "ready", "work"].map((file) => readFileSync(join(ada.path, file), "utf8"))

  const failed = await repo.run("up")
  expect(failed.stdout).toContain("exited with status 1")
  expect([existsSync(ada.path), api.git("branch"), starts()]).toEqual([false, "* main", []])
  flag("online")
  await repo.json("up")
  ada.commit("work", "done")
  await repo.json("down")

  rmSync(ada.path, { recursive: true })
  await repo.json("up")
  expect(contents()).toEqual(["the API's", "", "done"])
  expect(await repo.json("worktree", "remove", "ada")).toMatchObject({ branchKept: true, memberKept: true })
  await repo.json("up")
  expect(contents()).toEqual(["the API's", "", "done"])

  const bo = await repo.at(relative(repo.path, api.path)).json("worktree", "create", "bo")
  expect(existsSync(join(api.path, ".earshot", "worktrees", "bo", "ready")), bo.path).toBe(true)
})
