import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { CLIENT_NAMES } from "../../contract/client-names.js"
import { ADAPTERS, getAdapter } from "./registry.js"

const ROOT = join(import.meta.dirname, "../../..")

test("an adapter is found by its name or its title, however that is spelled", () => {
  for (const { name, title } of Object.values(ADAPTERS))
    for (const written of [name, name.toUpperCase(), title, title.toLowerCase().replaceAll(" ", "-")])
      expect(getAdapter(written).name).toBe(name)
})

test("outside the adapters, only the list of names and the registries name a client", () => {
  const files = ["src", "ui"]
    .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((file) => join(top, file)))
    .filter((file) => /\.(tsx?|js|sh)$/.test(file) && !/\.test\.|clients.adapters/.test(file))
  // A comment may give a client as an example, and a model may share a client's name.
  const codeIn = (file) =>
    readFileSync(join(ROOT, file), "utf8").replace(/^\s*(\/\/|\/?\*).*|claude-sonnet|Math\.PI/gm, "")
  const anyName = new RegExp(`\\b(${CLIENT_NAMES.join("|")})(\\b|_)`, "i")
  expect(files.filter((file) => anyName.test(codeIn(file))).sort()).toEqual([
    join("src", "contract", "client-names.ts"),
    join("src", "shared", "clients", "registry.ts"),
    join("src", "shared", "clients", "setup", "registry.ts"),
  ])
})

test.for([
  ["claude", { hook_event_name: "StopFailure", error: "rate_limit" }, "rate_limit"],
  ["claude", { hook_event_name: "StopFailure" }, "unknown"],
  ["codex", { hook_event_name: "Interrupt" }, undefined],
  ["opencode", { event: "halt", error: "APIError" }, "APIError"],
  ["opencode", { event: "halt" }, undefined],
])("when a turn of %s breaks off with %j, its error is %s", ([client, input, error]) => {
  const { signal } = ADAPTERS[client].parseHook(input, {})
  expect([signal.event, signal.error]).toEqual(["halt", error])
})
