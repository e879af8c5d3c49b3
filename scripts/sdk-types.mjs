import { join } from "node:path"
import ts from "typescript"
import { root } from "./project.mjs"

// Writes the SDK's type declarations. The contract documents each field once, with zod's `describe`, which feeds
// OpenAPI. That text is copied into the declarations as JSDoc, so that editors show it too.

const { fileNames, options } = ts.getParsedCommandLineOfConfigFile(join(root, "tsconfig.sdk.json"), {}, ts.sys)
const host = ts.createCompilerHost(options)
const program = ts.createProgram(fileNames, options, host)
const checker = program.getTypeChecker()

function descriptionOf(schema) {
  if (!schema || !ts.isCallExpression(schema) || !ts.isPropertyAccessExpression(schema.expression)) return undefined
  const { name, expression } = schema.expression
  return name.text === "describe" ? schema.arguments[0].text : descriptionOf(expression)
}

/** For a declaration such as `const message: ZodObject<{ … }>`. */
function documentFields(declaration) {
  const members = declaration.type?.typeArguments?.[0]?.members
  const shape = members && checker.getTypeAtLocation(ts.getOriginalNode(declaration)).getProperty("shape")
  for (const member of shape ? members : []) {
    const field = checker.getTypeOfSymbol(shape).getProperty(member.name.text)
    const text = descriptionOf(field?.declarations?.[0]?.initializer)
    if (text) ts.addSyntheticLeadingComment(member, ts.SyntaxKind.MultiLineCommentTrivia, `* ${text} `, true)
  }
}

const addJsDoc = () => (file) => {
  for (const statement of file.statements) statement.declarationList?.declarations.forEach(documentFields)
  return file
}

const { diagnostics } = program.emit(undefined, undefined, undefined, true, { afterDeclarations: [addJsDoc] })
if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, host))
