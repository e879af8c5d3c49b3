import { join } from "node:path"
import ts from "typescript"
import { expect, test } from "vitest"
import { z } from "zod"
import { operations } from "../../src/contract/operations.js"
import { CHECKOUT } from "../support/cli.js"

// These read the built types through the package's own name, as a user's editor does.

const OPTIONS = {
  strict: true,
  skipLibCheck: true,
  module: ts.ModuleKind.NodeNext,
  types: ["node"],
  lib: ["lib.es2023.d.ts"],
}
const host = ts.createCompilerHost(OPTIONS)
const parsedFiles = new Map()

/** Compiles files that exist only in memory. Everything else is parsed once for all programs. */
function compile(files: Record<string, string>) {
  const texts = new Map(Object.entries(files).map(([name, text]) => [join(CHECKOUT, `${name}.ts`), text]))
  const getSourceFile = (path, version) => {
    if (texts.has(path)) return ts.createSourceFile(path, texts.get(path), version)
    if (!parsedFiles.has(path)) parsedFiles.set(path, host.getSourceFile(path, version))
    return parsedFiles.get(path)
  }
  const program = ts.createProgram([...texts.keys()], OPTIONS, { ...host, getSourceFile })
  return { program, sources: [...texts.keys()].map((path) => program.getSourceFile(path)) }
}

const { program, sources } = compile({ all: 'export * from "earshot"' })
const checker = program.getTypeChecker()
const exported = checker
  .getExportsOfModule(checker.getSymbolAtLocation(sources[0]))
  .map((symbol) => checker.getAliasedSymbol(symbol))

const membersOf = (name: string) =>
  checker.getDeclaredTypeOfSymbol(exported.find((symbol) => symbol.name === name)).getProperties()
const methods = [...membersOf("Client"), ...membersOf("Subscription")].filter(
  ({ flags }) => flags & ts.SymbolFlags.Method,
)

const isDescribed = (symbol) => symbol.getDocumentationComment(checker).length > 0
const examplesOf = (symbol) =>
  symbol.getJsDocTags(checker).flatMap(({ name, text }) => (name === "example" ? ts.displayPartsToString(text) : []))

test("every export and every method has a description and an example", () => {
  expect([...exported, ...methods].map(({ name }) => name)).toEqual(expect.arrayContaining(["connect", "Task", "send"]))
  const lacking = [...exported, ...methods].filter((symbol) => !isDescribed(symbol) || examplesOf(symbol).length === 0)
  expect(lacking.map(({ name }) => name)).toEqual([])
})

test("every option has a description", () => {
  const options = ["ConnectOptions", "SendOptions", "AskOptions"].flatMap(membersOf)
  expect(options.filter((option) => !isDescribed(option)).map(({ name }) => name)).toEqual([])
})

test("SendOptions has every field of a message", () => {
  const { properties } = z.toJSONSchema(operations.send.input, { io: "input", unrepresentable: "any" })
  const options = membersOf("SendOptions").map(({ name }) => name)
  expect(Object.keys(properties).filter((field) => !options.includes(field))).toEqual([
    "to",
    "text",
    "dataJson",
    "from",
  ])
})

test("every example type checks, with the package's exports, a client `me` and a `message` in scope", () => {
  const globals = exported.flatMap(({ name, flags }) => [
    ...(flags & ts.SymbolFlags.Value ? [`const ${name}: typeof import("earshot").${name}`] : []),
    ...(flags & ts.SymbolFlags.Type ? [`type ${name} = import("earshot").${name}`] : []),
  ])
  const examples = [...exported, ...methods].flatMap((symbol, at) =>
    examplesOf(symbol).map((code, nth) => [
      `${symbol.name}-${at}-${nth}`,
      `${code.replace(/^```.*/gm, "")}\nexport {}`,
    ]),
  )
  const scope = [...globals, "const me: Client", "const message: Message"].join("\n")
  const { program, sources } = compile({
    scope: `declare global {\n${scope}\n}\nexport {}`,
    ...Object.fromEntries(examples),
  })
  const errors = sources.flatMap((file) => [
    ...program.getSyntacticDiagnostics(file),
    ...program.getSemanticDiagnostics(file),
  ])
  expect(ts.formatDiagnostics(errors, host)).toBe("")
})
