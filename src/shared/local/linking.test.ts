import { cpSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { gitFolder } from "../../../test/support/git-folder.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { pointerFileIn } from "./link-files.js"
import { applyLink, planLink, removeLink, requireLink } from "./linking.js"
import { locateTeam, type TeamLocation } from "./location.js"
import { listRepositories, repositoryNamed, worktreesOfTeam } from "./repositories.js"

const STRANDED = /one of the two has been moved, copied or deleted/

const link = (team: TeamLocation, path: string, name?: string) => applyLink(team, planLink(team, path, name))
const problemsOf = (team: TeamLocation) => listRepositories(team).map(({ name, problem }) => [name, problem])

function linkedPair() {
  const base = gitFolder(temporaryFolder())
  const at = (path: string) => join(base.path, path)
  const [shop, api] = [base.at("work/shop").init(), base.at("work/api").init()]
  const team = locateTeam(shop.path, {})
  link(team, api.path)
  return { base, at, shop, api, team }
}

test("the team is found from each worktree and subfolder of a linked repository, unless EARSHOT_DIR names another", () => {
  const { at, api, team } = linkedPair()
  api.commit("src/index.ts")
  api.git("worktree", "add", at("elsewhere"))
  for (const folder of [api.path, at("work/api/src"), at("elsewhere/src")])
    expect(locateTeam(folder, {})).toEqual({ ...team, linkedRoot: api.path })
  expect(worktreesOfTeam(team)).toEqual([team.root, api.path, at("elsewhere")])
  expect(locateTeam(api.path, { EARSHOT_DIR: team.dir }).root).toBe(team.root)
  expect(locateTeam(api.path, { EARSHOT_DIR: at("apart") })).toEqual({ root: api.path, dir: at("apart") })
})

test("a team outside git, with its state elsewhere, can link the repositories in its folder", () => {
  const base = gitFolder(temporaryFolder())
  base.write("work/earshot.yaml", "")
  const api = base.at("work/api").init()
  const team = locateTeam(join(base.path, "work"), { EARSHOT_DIR: "../state" })
  link(team, api.path)
  expect(locateTeam(api.path, {})).toMatchObject(team)
  expect(repositoryNamed(team, "api").root).toBe(api.path)
})

test("two repositories that are moved or copied together stay linked, each pair to itself", () => {
  const { at } = linkedPair()
  renameSync(at("work"), at("moved"))
  cpSync(at("moved"), at("copied"), { recursive: true })
  for (const pair of ["moved", "copied"]) expect(locateTeam(at(`${pair}/api`), {}).root).toBe(at(`${pair}/shop`))
})

test.each([
  ["api", "work/shop", "work/renamed", "it was moved or deleted"],
  ["shop", "work/renamed", "work/api", "it looks for the team in another place"],
])("once %s has moved alone, both sides say so, and linking again mends it", (moved, root, path, problem) => {
  const { at } = linkedPair()
  renameSync(at(`work/${moved}`), at("work/renamed"))
  const team = locateTeam(at(root), {})
  expect(() => locateTeam(at(path), {})).toThrow(STRANDED)
  expect(() => repositoryNamed(team, "api")).toThrow(problem)
  link(team, at(path))
  expect(locateTeam(at(path), {}).dir).toBe(team.dir)
  expect(problemsOf(team).slice(1)).toEqual([["api", null]])
})

test("a copy of either side is no part of the link, and can't take it away", () => {
  const { at, api, shop, team } = linkedPair()
  cpSync(api.path, at("work/api-copy"), { recursive: true })
  expect(() => locateTeam(at("work/api-copy"), {})).toThrow(STRANDED)
  link(team, at("work/api-copy"))

  cpSync(shop.path, at("work/shop-copy"), { recursive: true })
  const copy = locateTeam(at("work/shop-copy"), {})
  expect(() => repositoryNamed(copy, "api")).toThrow(`it is linked to the team in ${shop.path}`)
  expect(() => link(copy, api.path)).toThrow(`is linked to the team in ${shop.path}`)
  removeLink(copy, requireLink(copy, "api", at("nowhere")))
  expect(problemsOf(team).flat()).toEqual(["shop", null, "api", null, "api-copy", null])
})

test("no file that a repository brings along joins it to a team, even in a linked one's place", () => {
  const { base, api, team } = linkedPair()
  rmSync(api.path, { recursive: true })
  const stranger = base.at("work/api").init()
  expect(locateTeam(stranger.path, {}).root).toBe(stranger.path)
  for (const pointer of [JSON.stringify({ id: "guess", root: "../../shop" }), "{", '{"root":1}']) {
    writeFileSync(pointerFileIn(join(stranger.path, ".git")), pointer)
    expect(() => locateTeam(stranger.path, {})).toThrow(STRANDED)
  }
  expect(worktreesOfTeam(team)).toEqual([team.root])
})

test("what can't be linked is refused with the reason, and linking twice changes nothing", () => {
  const { base, at, api, shop, team } = linkedPair()
  shop.commit("src/index.ts")
  shop.git("worktree", "add", at("scout"))
  base.write("plain/file")
  const other = locateTeam(base.at("other").init().path, {})
  expect(() => link(team, at("nowhere"))).toThrow("does not exist")
  expect(() => link(team, at("plain"))).toThrow("is not in a git repository")
  expect(() => link(team, at("scout/src"))).toThrow("is this team's own repository")
  expect(() => link(other, api.path)).toThrow(`is linked to the team in ${shop.path}`)
  expect(() => link(other, shop.path)).toThrow("has repositories linked to it")
  for (const name of ["API", "shop"])
    expect(() => link(team, base.at(`more/${name}`).init().path)).toThrow(`named "${name.toLowerCase()}" already`)
  expect(() => repositoryNamed(team, "web")).toThrow('no repository named "web" is linked to this team')
  expect(() => requireLink(team, "web", at("web"))).toThrow('"web" is not linked')

  link(team, api.path)
  link(team, at("more/API"), "billing")
  expect(problemsOf(team).flat()).toEqual(["shop", null, "api", null, "billing", null])
})
