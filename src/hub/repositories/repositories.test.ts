import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { gitFolder } from "../../../test/support/git-folder.js"
import { startTeam, THREE_AGENTS } from "../../../test/support/team.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { newWindow } from "../../../test/support/windows.js"
import { viewStatus } from "../../cli/views/status.js"
import type { Dialect } from "../store/database.js"
import { createCaller } from "../team/gateway.js"

async function teamWithApi(dialect: Dialect = "sqlite") {
  const team = await startTeam(dialect)
  const api = gitFolder(temporaryFolder()).at("api").init()
  const commit = api.commit("src/index.ts")
  await team.human.call("link", { path: api.path })
  return { team, api, commit, unlink: () => team.human.call("unlink", { name: "api", path: api.path }) }
}

test("only the human on the hub's machine links and unlinks", async () => {
  const { team, api } = await teamWithApi()
  const [guest, remoteHuman] = [await team.tokenFor("tess"), await team.tokenFor("human")].map((one) =>
    team.withToken(one),
  )
  for (const caller of [team.ralph, guest, remoteHuman])
    for (const name of ["link", "unlink"] as const)
      await expect(caller.call(name, { name: "api", path: api.path })).rejects.toMatchObject({ code: "forbidden" })
  await expect(guest.call("repositories", {})).rejects.toMatchObject({ code: "forbidden" })
})

test("a window is named after its repository, and then its worktree", async () => {
  const { team, api } = await teamWithApi()
  api.git("worktree", "add", "../api-auth")
  const names = []
  for (const cwd of [team.root, join(api.path, "src"), join(api.path, "../api-auth")])
    names.push(await (await newWindow(team, { cwd })).name())
  expect(names).toEqual(["claude", "claude-api", "claude-api-auth"])
})

test("a reservation stops and warns only those in its own repository", async () => {
  const { team, api } = await teamWithApi()
  api.git("worktree", "add", "../second")
  const patterns = ["src/index.ts"]
  await team.ralph.call("reserve", { patterns })
  const window = await newWindow(team, { cwd: api.path })
  const edit = async () => JSON.stringify(await window.hook("beforeEdit", { files: [join(api.path, "src/index.ts")] }))
  expect(await edit()).not.toContain("is reserved")

  const inApi = await team.tess.call("reserve", { patterns: [join(api.path, "src/index.ts")] })
  expect(inApi).toMatchObject({ reservations: [{ pattern: "src/index.ts", repository: "api" }], warnings: [] })
  expect(await edit()).toContain("src/index.ts is reserved by tess")
  await expect(team.ira.call("reserve", { patterns, worktree: api.path })).rejects.toThrow("which tess has reserved")
  await expect(team.ira.call("reserve", { patterns: ["docs", join(api.path, "docs")] })).rejects.toThrow("are in")
  const { warnings } = await team.ira.call("reserve", { patterns, worktree: join(api.path, "../second") })
  expect(warnings).toEqual([expect.stringContaining("which tess has reserved")])
})

test("a ref works from where its reader is, and a guest learns only the repository's name", async () => {
  const { team, api, commit } = await teamWithApi()
  const [here, there] = [await newWindow(team), await newWindow(team, { cwd: api.path })]
  const to = [await here.name(), await there.name(), "tess"]
  await team.ralph.call("send", { to, text: "File", ref: `file:${join(api.path, "src/index.ts")}` })
  await team.ralph.call("send", { to, text: "Commit", ref: { type: "commit", value: commit, repository: "api" } })

  const told = await here.told("prompt")
  expect(told).toContain(`Ref: file:${api.path}/src/index.ts (in api)`)
  expect(told).toContain(`Ref: commit:${commit} (in api: git -C ${api.path} show ${commit.slice(0, 12)})`)
  expect(await there.told("prompt")).toContain("Ref: file:src/index.ts\n")

  const guest = team.withToken(await team.tokenFor("tess"))
  expect((await guest.call("inbox", {})).messages.map(({ ref }) => ref)).toEqual([
    { type: "file", value: "src/index.ts", repository: "api" },
    { type: "commit", value: commit, repository: "api" },
  ])
  const send = (repository: string) =>
    guest.call("send", { to: "ralph", ref: { type: "commit", value: commit, repository } })
  await expect(send("web")).rejects.toThrow('no repository named "web"')
  rmSync(api.path, { recursive: true })
  await expect(send("api")).rejects.toThrow("the link to api ((a path on the hub's machine)) is broken")
})

test("the page shows a commit of any of the repositories", async () => {
  const { team, commit } = await teamWithApi()
  const page = createCaller(team.hub.dispatcher, { token: null, via: "page", hubUrl: "http://hub.test" })
  expect((await page.call("commit", { hash: commit })).text).toContain("+++ b/src/index.ts")
  await expect(page.call("commit", { hash: "abcdef12" })).rejects.toMatchObject({ code: "not_found" })
})

test("reservations follow a repository that is linked again after a move", async () => {
  const { team, api } = await teamWithApi()
  await team.tess.call("reserve", { patterns: ["src"], worktree: api.path })
  const path = join(api.path, "../backend")
  renameSync(api.path, path)
  await team.human.call("link", { path })
  const { reservations } = await team.human.call("reservations", {})
  expect(reservations).toMatchObject([{ holder: "tess", worktree: path, repository: "api" }])
})

test("a broken link needs the human until it is mended", async () => {
  const { team, api } = await teamWithApi()
  const path = join(api.path, "../backend")
  renameSync(api.path, path)
  expect(viewStatus(await team.human.call("status", {}))).toContain(
    "api  link from earshot\n       The link to api is broken",
  )
  expect((await team.ralph.call("status", {})).pending).toEqual([])
  await team.human.call("link", { path })
  expect((await team.human.call("status", {})).pending).toEqual([])
})

test("a damaged list of links is reported, and stops nothing else", async () => {
  const { team, api } = await teamWithApi()
  const file = join(team.root, ".earshot", "links.json")
  const whole = readFileSync(file, "utf8")
  for (const text of ["", whole.slice(0, 20), "[null]", '"api"', '[{"name":"api"}]']) {
    writeFileSync(file, text)
    await team.ralph.call("reserve", { patterns: ["src"] })
    expect((await team.human.call("status", {})).pending).toMatchObject([{ kind: "link", id: "links.json" }])
    expect((await team.human.call("repositories", {})).warnings).toEqual([expect.stringContaining("is damaged")])
  }
  expect((await team.human.call("link", { path: api.path })).warnings).toEqual([])
  writeFileSync(file, `\ufeff${readFileSync(file, "utf8")}`)
  expect((await team.human.call("repositories", {})).repositories).toMatchObject([{}, { name: "api", problem: null }])
})

test("the settings' names of repositories that are not linked are reported", async () => {
  const { team } = await teamWithApi()
  team.editSettings(`${THREE_AGENTS}  ada: { run: { client: codex, repository: apj } }
worktrees: { repositories: { api: { check: make }, web: { check: make } } }`)
  expect((await team.human.call("repositories", {})).warnings).toEqual([
    "worktrees.repositories.web has no effect, since no linked repository has that name.",
    'ada can\'t be started, since no repository named "apj" is linked.',
  ])
})

onEachDatabase((dialect) => {
  test("unlink waits for the windows there to close, ends its reservations, and keeps members and mail", async () => {
    const { team, api, unlink } = await teamWithApi(dialect)
    const window = await newWindow(team, { cwd: api.path })
    await team.ralph.send(await window.name(), "Kept")
    await team.tess.call("reserve", { patterns: ["src"], worktree: api.path })
    await team.ira.call("reserve", { patterns: ["src"] })
    await expect(unlink()).rejects.toThrow("claude-api is still open in api")

    await window.kill()
    rmSync(api.path, { recursive: true })
    const { repositories, warnings } = await unlink()
    expect(repositories).toMatchObject([{ linked: false }])
    expect(warnings).toEqual(["1 reservation in api ended.", expect.stringContaining("claude-api")])
    const { reservations } = await team.human.call("reservations", {})
    expect(reservations.map(({ holder, repository }) => [holder, repository])).toEqual([["ira", undefined]])
    expect(await team.member("claude-api")).toMatchObject({ unread: 1 })
  })
})
