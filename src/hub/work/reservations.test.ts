import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"
import { reservationWarning } from "./reservations.js"

const reserve = (member, patterns, options = {}) => member.call("reserve", { patterns, ...options })
const heldPatterns = async ({ human }) =>
  (await human.call("reservations", {})).reservations.map(({ pattern }) => pattern).sort()

onEachDatabase((dialect) => {
  test("paths, folders and globs overlap whether or not the files exist", async () => {
    const { dev, ira } = await startWorkTeam(dialect)
    const cases = [
      ["src", "src/new/a.ts", true],
      ["src", "src2/a.ts", false],
      ["./src//a.ts", "src/b/../a.ts", true],
      ["src/**/*.ts", "**/auth.*", true],
      ["src/*.ts", "src/*.css", false],
      ["src/*.ts", "src/deep/a.ts", false],
      ["Makefile", "Make*", true],
      [".github", ".github/ci.yml", true],
      [".", "a.ts", true],
      ["app/[id].tsx", "app/[id].tsx", true],
      ["*.{js,ts}", "a.ts", true],
    ]
    for (const [first, second, clashes] of cases) {
      await reserve(dev, [first])
      const outcome = await reserve(ira, [second]).then(
        () => "reserved",
        ({ code }) => code,
      )
      expect(outcome, `${first} and ${second}`).toBe(clashes ? "conflict" : "reserved")
      for (const member of [dev, ira]) await member.call("releaseFiles", {})
    }
  })

  test("an overlap refuses the whole call, and names the holder and the expiry", async () => {
    const team = await startWorkTeam(dialect)
    await reserve(team.dev, ["src"], { for: "30m" })
    expect((await refusal(reserve(team.ira, ["docs", "src/a.ts"]))).message).toBe(
      '"src/a.ts" overlaps "src/", which dev has reserved until 2030-01-07T09:30:00Z (30 min from now).',
    )
    expect(await heldPatterns(team)).toEqual(["src/"])
  })

  test("when several members race to reserve a file, one gets it", async () => {
    const { dev, ira, tess, ralph } = await startWorkTeam(dialect)
    const outcomes = await Promise.allSettled([dev, ira, tess, ralph].map((member) => reserve(member, ["a.ts"])))
    expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(1)
  })

  test("across worktrees an overlap is a warning", async () => {
    const { dev, ira } = await startWorkTeam(dialect)
    await reserve(dev, ["src"])
    expect(await reserve(ira, ["src/a.ts"], { worktree: "/elsewhere" })).toMatchObject({
      reservations: [{ pattern: "src/a.ts", worktree: "/elsewhere" }],
      warnings: [expect.stringContaining("which dev has reserved")],
    })
  })

  test("a worktree is stored from the top of the repository, and shown in full", async () => {
    const { dev, root, sql } = await startWorkTeam(dialect)
    const worktree = join(root, ".earshot", "worktrees", "cache")
    await reserve(dev, ["a.ts"])
    const { reservations } = await reserve(dev, ["b.ts"], { worktree, for: "2h" })
    expect(reservations.map((one) => one.worktree)).toEqual([root, worktree])
    expect(await sql("select worktree from reservations order by pattern")).toEqual([
      { worktree: "." },
      { worktree: ".earshot/worktrees/cache" },
    ])
  })

  test("a path outside the worktree, or none at all, is refused", async () => {
    const { dev, root } = await startWorkTeam(dialect)
    for (const patterns of [["../a.ts"], [join(root, "..", "a.ts")], []])
      expect(await refusal(reserve(dev, patterns))).toMatchObject({ code: "invalid_input" })
  })

  test("a reservation expires, unless it is renewed", async () => {
    const team = await startWorkTeam(dialect)
    await reserve(team.dev, ["a.ts", "b.ts"])
    await team.clock.advance("59m")
    await reserve(team.dev, ["b.ts"])
    expect(await heldPatterns(team)).toEqual(["a.ts", "b.ts"])
    await team.clock.advance("1m")
    expect(await heldPatterns(team)).toEqual(["b.ts"])
    expect((await reserve(team.ira, ["a.ts"])).reservations).toMatchObject([{ holder: "ira" }])
  })

  test.for([
    ["finished", ({ dev }) => finish(dev, "t1")],
    ["cancelled", ({ ralph }) => ralph.call("cancelTask", { id: "t1" })],
    ["handed off", ({ dev }) => dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours" })],
    ["given to another", ({ ralph }) => ralph.call("editTask", { id: "t1", owner: "ira" })],
  ])("a reservation ends when its task is %s", async ([, end]) => {
    const team = await startWorkTeam(dialect)
    await reserve(team.dev, ["before.ts"])
    await claim(team.dev, (await team.add("Parse")).id)
    await reserve(team.dev, ["during.ts"])
    await end(team)
    expect(await heldPatterns(team)).toEqual(["before.ts"])
  })

  test("its holder or a human can release a reservation, and retiring ends it", async () => {
    const team = await startWorkTeam(dialect)
    await reserve(team.dev, ["src/a.ts", "src/**/*.css", "b.ts", "c.ts"])
    expect((await team.ira.call("releaseFiles", { patterns: ["b.ts"] })).released).toEqual([])
    await team.dev.call("releaseFiles", { patterns: ["src"] })
    await team.human.call("releaseFiles", { patterns: ["b.ts"] })
    expect(await heldPatterns(team)).toEqual(["c.ts"])
    const { events } = await team.human.call("audit", {})
    expect(events.filter(({ type }) => type === "files.released").map(({ actor }) => actor)).toEqual(["dev", "human"])
    await team.human.call("retire", { name: "dev" })
    expect(await heldPatterns(team)).toEqual([])
  })

  test("editing a file that another member has reserved gives a warning that names the holder", async () => {
    const team = await startWorkTeam(dialect)
    const { runtime } = team.hub
    const warningFor = (editor, file) =>
      runtime.parts.store.write((tx) =>
        runtime.change(tx, (change) =>
          reservationWarning(change, change.roster.require(editor).id, [join(team.root, file)]),
        ),
      )
    await reserve(team.dev, ["src/**/*.ts"])
    expect(await warningFor("ira", "src/new/a.ts")).toBe(
      "earshot: src/new/a.ts is reserved by dev for another 60 min. Ask dev before you edit it.",
    )
    expect([await warningFor("dev", "src/a.ts"), await warningFor("ira", "src/a.css")]).toEqual([null, null])
    await team.clock.advance("1h")
    expect(await warningFor("ira", "src/new/a.ts")).toBeNull()
  })
})

test("a guest's reservations are limited in time and in number", async () => {
  const team = await startWorkTeam("sqlite")
  const guest = team.withToken(await team.tokenFor("dev"))
  expect((await reserve(guest, ["**"], { for: "3650d" })).warnings).toEqual([
    "A token reserves for at most 60 min at a time. Reserve again to renew.",
  ])
  await team.clock.advance("1h")
  await reserve(team.tess, ["src/app.ts"], { for: "3650d" })

  const many = (count, ending) => Array.from({ length: count }, (_, index) => `lib/${index}${ending}`)
  expect((await refusal(reserve(guest, many(21, "/*.ts")))).code).toBe("forbidden")
  for (const ending of [".ts", ".css", ".ts"]) await reserve(guest, many(100, ending))
  expect((await refusal(reserve(guest, ["one-more.ts"]))).message).toContain("at most 200")
  await team.clock.advance("1h")
  expect(await heldPatterns(team)).toEqual(["src/app.ts"])
})
