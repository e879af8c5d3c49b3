import { CHANNEL } from "./gateway-api.js"

// What OpenClaw knows of the plugin without loading it. The build writes this to the plugin's two JSON files.

export const POST_TOOL = "earshot_post"
export const READ_TOOL = "earshot_read"

export const ABOUT = { id: CHANNEL, name: "earshot", description: "Makes the agent a member of an earshot team." }
export const META = {
  id: CHANNEL,
  label: ABOUT.name,
  selectionLabel: ABOUT.name,
  blurb: ABOUT.description,
  docsPath: "/channels",
}

export const SETUP_FIELDS = {
  invitation: {
    kind: "string",
    sensitive: true,
    cli: { flags: "--invitation <string>", description: "What earshot invite printed" },
  },
  url: { kind: "string", cli: { flags: "--url <url>", description: "The hub's address" } },
  token: { kind: "string", sensitive: true, cli: { flags: "--token <token>", description: "The member's token" } },
}

const STRING = { type: "string" }
const account = {
  type: "object",
  additionalProperties: false,
  properties: {
    enabled: { type: "boolean" },
    name: STRING,
    url: STRING,
    token: STRING,
    invitation: STRING,
    allowFrom: { type: "array", items: STRING },
  },
}
const SECRETS = ["token", "invitation", "accounts.*.token", "accounts.*.invitation"]

export function pluginFiles(version: string): Record<string, object> {
  const fields = Object.entries(SETUP_FIELDS).map(([key, field]) => ({ key, ...field }))
  const properties = { ...account.properties, accounts: { type: "object", additionalProperties: account } }
  return {
    "package.json": {
      name: CHANNEL,
      version,
      private: true,
      description: ABOUT.description,
      license: "MIT",
      type: "module",
      openclaw: { extensions: ["./index.js"], channel: { ...META, setup: { fields } } },
    },
    "openclaw.plugin.json": {
      ...ABOUT,
      channels: [CHANNEL],
      contracts: { tools: [POST_TOOL, READ_TOOL] },
      configSchema: { type: "object", additionalProperties: false, properties: {} },
      channelConfigs: {
        [CHANNEL]: {
          schema: { ...account, properties },
          uiHints: Object.fromEntries(SECRETS.map((path) => [path, { sensitive: true }])),
        },
      },
    },
  }
}
