import * as z from "zod"
import { isPublic, isReadOnly, type Operation } from "../../../contract/operation.js"
import { operations } from "../../../contract/operations.js"
import { thisRelease } from "../../../core/package.js"
import { MAX_CALLS } from "./calls.js"

type JsonSchema = z.core.JSONSchema.BaseSchema

const failure = z
  .object({ error: z.object({ code: z.string(), message: z.string(), hint: z.string().optional() }) })
  .meta({ id: "Failure" })

const calls: Operation = {
  summary: "Several calls in one request, run in order. Each succeeds or fails by itself.",
  route: "POST /v1/calls",
  access: "member",
  input: z
    .array(
      z.object({
        operation: z.string().describe("An operationId of this document."),
        input: z.looseObject({}),
        key: z.string().optional(),
        repeat: z
          .boolean()
          .optional()
          .describe("It was sent before with this key. If it was refused then, it still is."),
      }),
    )
    .max(MAX_CALLS),
  output: z.array(z.union([z.object({ result: z.unknown() }), failure])),
}

export function openApiDocument(): object {
  const schemas: Record<string, unknown> = {}
  const convert = (schema: z.ZodType, io: "input" | "output"): JsonSchema => {
    // The array makes a named schema a reference even at the top level.
    const converted = JSON.stringify(z.toJSONSchema(z.array(schema), { io, unrepresentable: "any", override: loosen }))
    const { items, $defs } = JSON.parse(converted.replaceAll("#/$defs/", "#/components/schemas/"))
    Object.assign(schemas, $defs)
    return items
  }
  const json = (schema: JsonSchema) => ({ content: { "application/json": { schema } } })
  const refused = { description: "Refused or failed.", ...json(convert(failure, "output")) }

  const paths: Record<string, Record<string, object>> = {}
  for (const [operationId, operation] of Object.entries<Operation>({ ...operations, calls })) {
    if (!isPublic(operation)) continue
    const [method = "", route = ""] = operation.route.split(" ")
    const { parameters, body } = splitInput(convert(operation.input, "input"), route, isReadOnly(operation))
    const path = route.replace(/:(\w+)/g, "{$1}")
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: {
        operationId,
        summary: operation.summary,
        ...(operation.access === "human" && { description: "For humans only." }),
        parameters,
        ...(body && { requestBody: json(body) }),
        responses: { 200: { description: "Done.", ...json(convert(operation.output, "output")) }, default: refused },
      },
    }
  }
  return {
    openapi: "3.1.0",
    info: { title: "earshot", version: thisRelease().version, license: { name: "MIT", identifier: "MIT" } },
    security: [{ token: [] }],
    paths: { ...paths, ...otherPaths(refused) },
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  }
}

/** Accepts one string for a list of names, and allows unknown fields in results, which later releases may add. */
function loosen({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: JsonSchema }): void {
  const { def } = zodSchema._zod
  if (jsonSchema.orOne) Object.assign(jsonSchema, { type: ["array", "string"], orOne: undefined })
  if (def.type === "object" && !def.catchall) jsonSchema.additionalProperties = undefined
}

function splitInput(input: JsonSchema, route: string, isQuery: boolean) {
  if (!input.properties) return { parameters: [], body: input }
  const isInPath = (name: string) => route.includes(`/:${name}`)
  const fields = Object.entries(input.properties)
  const parameters = fields
    .filter(([name]) => isQuery || isInPath(name))
    .map(([name, schema]) => ({
      name,
      in: isInPath(name) ? "path" : "query",
      required: isInPath(name) || (input.required?.includes(name) ?? false),
      schema,
    }))
  const properties = Object.fromEntries(fields.filter(([name]) => !isInPath(name)))
  return {
    parameters,
    body: isQuery ? null : { ...input, properties, required: input.required?.filter((name) => !isInPath(name)) },
  }
}

/** The routes that are not operations. */
function otherPaths(refused: object): object {
  const route = (operationId: string, summary: string, description: string, type = "application/json") => ({
    operationId,
    summary,
    responses: { 200: { description, content: { [type]: { schema: {} } } }, default: refused },
  })
  const withoutToken = (...args: Parameters<typeof route>) => ({ ...route(...args), security: [] })
  const events = "The audit log as server-sent events, from now on."
  const resumeFrom = { schema: { type: "integer" }, description: "Start after the event with this number." }
  const parameters = [
    { name: "Last-Event-ID", in: "header", ...resumeFrom },
    { name: "after", in: "query", ...resumeFrom },
    { name: "listening", in: "query", schema: { type: "boolean" }, description: "As for `audit`." },
  ]
  return {
    "/v1/events": {
      get: { ...route("events", events, "Each event's data is an Event.", "text/event-stream"), parameters },
    },
    "/v1/export": {
      get: route(
        "export",
        "The whole team as it stands, for earshot import. For humans only.",
        "A JSON value to a line. Only a whole export ends with a line that has `end`.",
        "application/x-ndjson",
      ),
    },
    "/v1/info": {
      get: route("info", "Which hub this is.", "{pid, url, dir, version}, and phone while the page is open to phones"),
    },
    "/v1/stop": { post: route("stop", "Stop the hub. For the local user and humans.", "{stopped}") },
    "/readyz": { get: withoutToken("ready", "Whether the hub can serve.", "{ready}") },
    "/metrics": { get: withoutToken("metrics", "For Prometheus.", "Counts and times, with no names.", "text/plain") },
    "/healthz": { get: withoutToken("health", "Whether the hub runs.", "{ok}") },
  }
}
