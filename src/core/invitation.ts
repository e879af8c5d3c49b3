import { EarshotError } from "./errors.js"

// An invitation is `esi_`, the hub's address in base64url, a dot, and a secret that is sent to the hub as a token.

const INVITATION = /^esi_([\w-]+)\.(es_[\w-]{16}\.[\da-f]{40})$/

export interface Invitation {
  url: string
  secret: string
}

export function formatInvitation({ url, secret }: Invitation): string {
  return `esi_${Buffer.from(url).toString("base64url")}.${secret}`
}

/** Accepts text pasted from a chat or a mail: wrapped, quoted, or with its command in front. Errors omit the secret. */
export function parseInvitation(pasted: string): Invitation {
  const text = String(pasted)
    .replace(/[\s\u200b"'`<>“”„‘’«»]/g, "")
    .replace(/^.*?(?=esi_)|\.$/g, "")
  const [, address, secret] = INVITATION.exec(text) ?? []
  const url = Buffer.from(address ?? "", "base64url").toString()
  if (secret && isHubAddress(url)) return { url, secret }
  if (text.startsWith("es_"))
    throw new EarshotError("invalid_input", "this is a token, not an invitation.", "Set EARSHOT_TOKEN and EARSHOT_URL.")
  throw text.startsWith("esi_")
    ? new EarshotError("invalid_input", "this invitation is cut short or damaged.", "Copy all of it again.")
    : new EarshotError("invalid_input", "this is no invitation: those start with esi_.", "earshot invite makes one.")
}

export function isHubAddress(address: string): boolean {
  return address.split(",").every((one) => /^https?:\/\/[^\s\p{Cc}]+$/iu.test(one) && URL.canParse(one))
}
