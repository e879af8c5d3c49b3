import * as z from "zod"
import { fields, key } from "../fields.js"
import type { Operations } from "../operation.js"

const files = z
  .record(z.string(), z.string())
  .describe("The text of earshot.yaml, and of each file that it names, by path.")

export type SettingsFiles = z.output<typeof files>

export const settingsOperations = {
  appliedSettings: {
    summary: "The settings that a team on PostgreSQL goes by.",
    route: "GET /v1/settings",
    access: "human",
    input: fields({}),
    output: z.object({ files: files.nullable().describe("Null where the hub follows earshot.yaml itself.") }),
  },
  applySettings: {
    summary: "Replace the settings of a team on PostgreSQL, for all hubs at once.",
    route: "POST /v1/settings",
    access: "human",
    input: fields({ files, key }),
    output: z.object({
      changed: z.boolean(),
      isStored: z.boolean().describe("False where the hub follows earshot.yaml itself, and has only checked these."),
    }),
  },
} satisfies Operations
