import { rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { MEMBERS, newRepository } from "../support/cli.js"

const denying = (reason) => `${MEMBERS}rules:\n  - when: { to: tess }\n    then: { deny: ${reason} }\n`

const BROKEN = [
  ["bad syntax", "members:\n  tess: {}\n  ira: { role: a ]\n", 3, /flow|\}|\]/i],
  ["a tab among spaces", "members:\n  ira: {}\n\ttess: {}\n", 3, /tab/i],
  ["a misspelt field", "members:\n  tess:\n    rloe: tester\n", 3, /rloe.*role/],
  ["a member twice", "members:\n  tess: {}\n  tess: {}\n", 3, /twice|unique/],
  ["a duration with no unit", "members: [tess]\ntiming:\n  lease: 60\n", 3, /60/],
  ["an unknown priority", "rules:\n  - when: { to: human }\n    then: { priority: hihg }\n", 3, /hihg.*high/],
  ["a merge conflict", "members:\n<<<<<<< HEAD\n  tess: {}\n=======\n  ira: {}\n>>>>>>> other\n", 2, /conflict/],
]

test("each edit applies to the very next command, in the same hub", async () => {
  const repo = newRepository()
  const { pid } = await repo.json("info")
  for (const reason of ["one", "two", "six"]) {
    repo.write("earshot.yaml", denying(reason))
    expect((await repo.run("send", "tess", "hello")).stderr).toContain(reason)
  }
  rmSync(join(repo.path, "earshot.yaml"))
  await repo.json("send", "tess", "hello")
  repo.write("earshot.yaml", `${MEMBERS}  sam: {}\n`)
  await repo.json("send", "sam", "welcome")
  expect(repo.hubs()).toEqual([pid])
})

test.each(["\r\n", "\r"])("settings whose lines end in %j apply like any others", async (lineEnd) => {
  const repo = newRepository(`# Our team\n${denying("frozen")}`.replaceAll("\n", lineEnd))
  expect((await repo.run("send", "tess", "hello")).stderr).toContain("frozen")
})

test.each(BROKEN)("with no hub running, %s fails with file, line and cause", async (_, text, line, cause) => {
  const { status, json } = await newRepository(text).run("status", "--json")
  expect([status, json.error.code]).toEqual([1, "invalid_settings"])
  expect(json.error.message).toMatch(new RegExp(`earshot\\.yaml(:|, line )${line}\\b`))
  expect(json.error.message).toMatch(cause)
})

test("a running hub keeps the last good settings, and warns until the file is mended", async () => {
  const repo = newRepository(denying("frozen"))
  await repo.json("status")
  repo.write("earshot.yaml", "members:\n  tess:\n    rloe: tester\n")

  const sent = await repo.run("send", "ira", "hello", "--json")
  expect([sent.status, sent.json.duplicate]).toEqual([0, false])
  expect(sent.stderr).toMatch(/^warning: .*earshot\.yaml(:|, line )3\b.*rloe.*\n$/)
  expect((await repo.run("send", "tess", "hello")).stderr).toMatch(/warning: [\s\S]*error: .*frozen/)
  // What the human means to allow is the file, which can't be read.
  expect(await repo.run("trust", "--json")).toMatchObject({ status: 1, json: { error: { code: "invalid_settings" } } })
  await repo.json("trust", "--revoke")

  repo.write("earshot.yaml", MEMBERS)
  expect(await repo.run("send", "tess", "hello")).toMatchObject({ status: 0, stderr: "" })
})

test("broken settings don't keep the hub from being stopped", async () => {
  const repo = newRepository()
  await repo.json("status")
  repo.write("earshot.yaml", "members: [")
  expect(await repo.json("stop")).toEqual({ stopped: true })
})
