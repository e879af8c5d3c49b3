import { A2A_PROTOCOL_VERSION, AgentCard } from "@a2a-js/sdk"
import type { Member } from "../../../contract/member.js"
import { thisRelease } from "../../../core/package.js"

const MODES = ["text/plain", "application/json", "application/octet-stream"]

/** The card of a member, as an A2A agent that is called at `url`. */
export function cardOf({ name, role, profile, skills, subjects, human }: Member, url: string): AgentCard {
  const description = profile ?? `${human ? "A person" : "An agent"} on an earshot team${role ? ` (${role})` : ""}.`
  return AgentCard.fromJSON({
    name,
    description,
    version: thisRelease().version,
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: A2A_PROTOCOL_VERSION }],
    capabilities: { streaming: true, pushNotifications: false },
    securitySchemes: {
      token: { httpAuthSecurityScheme: { scheme: "Bearer", description: "earshot token create NAME makes one." } },
    },
    securityRequirements: [{ schemes: { token: { list: [] } } }],
    defaultInputModes: MODES,
    defaultOutputModes: MODES,
    skills: [
      { id: "ask", name: `Ask ${name}`, description, tags: [...new Set([role ?? "general", ...subjects])] },
      ...[...new Set(skills)].map((name) => ({ id: `skill:${name}`, name, description: name, tags: [name] })),
    ],
  })
}
