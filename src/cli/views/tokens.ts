import type { TokenView } from "../../contract/token.js"
import { listed } from "../../core/text.js"
import { style } from "../helpers/terminal.js"
import { table } from "./table.js"
import { clockTime } from "./time.js"

export function viewTokens({ tokens }: { tokens: TokenView[] }): string {
  if (tokens.length === 0) return "There are no tokens. earshot invite NAME or earshot token create NAME makes one."
  const rows = tokens.map((token) => {
    const { id, member, type, createdAt, expiresAt } = token
    return [
      id,
      member,
      type,
      clockTime(createdAt),
      expiresAt ? clockTime(expiresAt) : "never",
      describeTokenLimits(token),
    ]
  })
  const [heading = "", ...lines] = table([["id", "member", "type", "made", "expires", "limits"], ...rows])
  return [style.dim(heading), ...lines].join("\n")
}

/** Empty if the token has no limits. */
export function describeTokenLimits({ to, kinds }: Pick<TokenView, "to" | "kinds">): string {
  if (to?.length === 0 || kinds?.length === 0) return "sends nothing"
  const parts = [kinds && listed(kinds, "and", 20), to && `to ${listed(to, "and", 20)}`].filter(Boolean)
  return parts.length > 0 ? `sends only ${parts.join(", ")}` : ""
}
