import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { program } from "../src/cli/program.js"
import { openApiDocument } from "../src/hub/server/http/openapi.js"
import { ALL_TOOLS } from "../src/shared/mcp/tools.js"
import { CHECKOUT } from "./support/cli.js"

function commandsOf(command, path = "earshot"): string[] {
  const own = [path, ...command.options.flatMap(({ long, hidden }) => (hidden ? [] : `${path} ${long}`))]
  return [...own, ...command.commands.flatMap((inner) => commandsOf(inner, `${path} ${inner.name()}`))]
}

function exported(): string[] {
  const source = readFileSync(join(CHECKOUT, "src/agent/sdk/index.ts"), "utf8")
  return [...source.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, names]) =>
    names.match(/\b(?!type\b)\w+/g).map((name) => `export ${name}`),
  )
}

// Users' programs depend on these names. `vitest -u` adds new ones to the list; a released name is never removed.
test("the exports, commands, flags, routes and tools are those on the list", async () => {
  const routes = Object.entries(openApiDocument().paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId }]) => `route ${method.toUpperCase()} ${path} ${operationId}`),
  )
  const tools = ALL_TOOLS.flatMap(({ name, properties }) =>
    ["", ...Object.keys(properties)].map((argument) => `tool ${name} ${argument}`.trim()),
  )
  const commands = commandsOf(program()).filter((line) => !/ --(as|json)$/.test(line))
  const names = [...exported(), ...commands, ...routes, ...tools].sort()
  const hint = "run npx vitest run public-names -u to add a new name; a released name must stay"
  await expect(`${names.join("\n")}\n`, hint).toMatchFileSnapshot("public-names.txt")
})
