import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { gitFolder } from "../../../test/support/git-folder.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { ADAPTERS } from "../clients/registry.js"
import { Installation } from "../clients/setup/installation.js"
import { hasOwnFolderState } from "./folder-state.js"
import { resolveRef } from "./refs.js"

test("outside the hub too, git runs no file monitor that the repository's config names", () => {
  const folder = gitFolder(temporaryFolder()).init()
  const root = folder.path
  folder.commit("a.txt")
  folder.write(".earshot/earshot.db")
  folder.git("config", "core.fsmonitor", "touch ran #")
  const hasRun = () => existsSync(join(root, "ran"))

  const installation = new Installation(ADAPTERS.claude, { root, dir: join(root, ".earshot") }, { HOME: root })
  expect([installation.isTracked(join(root, "a.txt")), hasRun()]).toEqual([true, false])
  expect([hasOwnFolderState(root), hasRun()]).toEqual([true, false])
  expect(() => resolveRef({ ref: "commit::a.txt" }, { cwd: root, stateFolder: null })).toThrow("names no commit")
  expect(hasRun()).toBe(false)
  folder.git("status")
  expect(hasRun()).toBe(true)
})
