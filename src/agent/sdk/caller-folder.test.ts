import { expect, test } from "vitest"
import { gitFolder } from "../../../test/support/git-folder.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { locateTeam, placeOf } from "../../shared/local/location.js"
import { callerFolder } from "./caller-folder.js"

const CLAUDE = { CLAUDE_PID: String(process.ppid) }
const CODEX = { CODEX_THREAD_ID: "one" }

function connectedShop() {
  const top = gitFolder(temporaryFolder())
  const shop = top.at("shop").init()
  for (const name of ["earshot.db", "connected-claude.json", "connected-codex.json"]) shop.write(`.git/earshot/${name}`)
  const client = { folder: shop.path }
  const library = shop.at("vendor/library").init()
  const teamOf = ({ path }, env) =>
    locateTeam(
      callerFolder(path, env, () => client.folder),
      env,
    ).root
  return { top, shop, library, client, teamOf }
}

test("an agent in a nested repository stays on its team, also if a team was once started there, and a person doesn't", () => {
  const { shop, library, client, teamOf } = connectedShop()
  expect(teamOf(library, { EARSHOT_AS: "scout" })).toBe(shop.path)
  library.write(".git/earshot/earshot.db")
  expect([teamOf(library, CLAUDE), teamOf(library.at("inner").init(), CLAUDE)]).toEqual([shop.path, shop.path])
  expect([teamOf(library, {}), teamOf(library, { EARSHOT_AS: "scout" })]).toEqual([library.path, library.path])
  client.folder = null
  expect(teamOf(library, CODEX)).toBe(shop.path)
})

test("where the client is connected to both, the folder that it was started in decides", () => {
  const { shop, library, client, teamOf } = connectedShop()
  library.write(".git/earshot/connected-claude.json")
  expect(teamOf(library, CLAUDE)).toBe(shop.path)
  client.folder = library.path
  expect(teamOf(library, CLAUDE)).toBe(library.path)
})

test("an agent in a submodule of a worktree works in that worktree", () => {
  const { shop, library } = connectedShop()
  library.commit("index.js")
  shop.commit("README.md")
  shop.git("worktree", "add", "../scout")
  const scout = shop.at("../scout")
  scout.git("submodule", "add", library.path, "lib")
  expect(placeOf(callerFolder(scout.at("lib").path, CLAUDE, () => scout.path))).toEqual({
    worktree: scout.path,
    branch: "scout",
  })
})

test("an agent elsewhere stays on its team, unless a team was set up there", () => {
  const { top, shop, teamOf } = connectedShop()
  const other = top.at("other").init()
  expect([teamOf(top, CLAUDE), teamOf(other, CLAUDE)]).toEqual([shop.path, shop.path])
  other.write("earshot.yaml")
  expect(teamOf(other, CLAUDE)).toBe(other.path)
})
