import { chmodSync, renameSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { gitFolder } from "../../../test/support/git-folder.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { locateTeam, placeOf, worktreesOf } from "./location.js"
import { locateInTeam } from "./repositories.js"

const base = () => gitFolder(temporaryFolder())

function teamOutsideGit(place: ReturnType<typeof gitFolder>) {
  for (const name of ["earshot.yaml", ".earshot/earshot.db"]) place.write(name, "")
  return place
}

test("after git init the state moves into git's folder, and an EARSHOT_DIR that named it follows", () => {
  const shop = teamOutsideGit(base()).init()
  const moved = { root: shop.path, dir: join(shop.path, ".git/earshot") }
  expect(locateTeam(shop.path, {})).toEqual(moved)
  expect(locateTeam(shop.path, { EARSHOT_DIR: ".earshot" })).toEqual(moved)
})

test("teams stay as they were after git init in a folder above them", () => {
  const top = base()
  const teams = ["one", "two"].map((name) => teamOutsideGit(top.at(name)))
  top.init()
  for (const { path } of teams) {
    expect(locateTeam(join(path, "src"), {})).toEqual({ root: path, dir: join(path, ".earshot") })
    expect([placeOf(path), worktreesOf(path)]).toEqual([undefined, [path]])
  }
  expect(locateTeam(top.path, {}).root).toBe(top.path)
})

test("state that git tracks is never taken for the user's", () => {
  const shop = teamOutsideGit(base()).init()
  shop.git("add", "--force", ".earshot")
  expect(() => locateTeam(shop.path, {})).toThrow(/git tracks it/)
  chmodSync(join(shop.path, ".earshot"), 0o755)
  expect(locateTeam(shop.path, {}).dir).toBe(join(shop.path, ".git/earshot"))
  expect(shop.git("ls-files", "--deleted")).toBe("")
})

test.each(["shop.git", "shop/.git", "shop/.bare"])("all of a bare clone in %s is one team", (name) => {
  const top = base()
  top.at("source").init().commit("earshot.yaml")
  top.git("clone", "--bare", "source", name)
  if (name.endsWith(".bare")) top.write("shop/.git", "gitdir: ./.bare\n")
  const bare = top.at(name)
  for (const branch of ["main", "later"]) bare.git("worktree", "add", join(top.path, "shop", branch))

  const team = { root: join(top.path, "shop/main"), dir: join(bare.path, "earshot") }
  for (const place of [name, "shop/main", "shop/later"]) expect(locateTeam(top.at(place).path, {})).toEqual(team)
  bare.write("earshot.yaml")
  expect(locateTeam(team.root, {}).root).toBe(bare.path)
})

test("after a move, a worktree inside the repository is still found, and one beside it starts no second team", () => {
  const top = base()
  const shop = top.at("shop").init()
  shop.commit("earshot.yaml")
  for (const path of ["trees/inside", "../beside"]) shop.git("worktree", "add", path)
  const moved = join(top.path, "moved")
  renameSync(shop.path, moved)

  const inside = join(moved, "trees/inside")
  expect([locateTeam(inside, {}).root, placeOf(inside)]).toEqual([moved, { worktree: inside, branch: "inside" }])
  expect(() => locateTeam(join(top.path, "beside"), {})).toThrow(/repository is no longer where it was/)
})

test("a nested repository belongs to the team's worktree that contains it", () => {
  const shop = base().init()
  shop.commit("earshot.yaml")
  shop.git("worktree", "add", "trees/scout")
  const library = shop.at("trees/scout/vendor/library").init()
  const team = locateTeam(shop.path, {})
  expect(locateInTeam(team, library.path)?.worktree).toBe(join(shop.path, "trees/scout"))
  expect(locateInTeam(team, base().init().path)).toBeNull()
})
