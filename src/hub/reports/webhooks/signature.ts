import { createHmac } from "node:crypto"
import { SECOND } from "../../../core/duration.js"

// Signs calls as Standard Webhooks specifies, so that its libraries can verify them.

const PREFIX = "whsec_"
const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/

/**
 * The keys that a receiver may take the secret for, the likelier first. One with the prefix is base64. Any other is
 * its own bytes, but the libraries read that as base64 too, if they can.
 */
export function signingKeys(secret: string): Buffer[] {
  if (secret.startsWith(PREFIX)) return [Buffer.from(secret.slice(PREFIX.length), "base64")]
  return [Buffer.from(secret), ...(BASE64.test(secret) ? [Buffer.from(secret, "base64")] : [])]
}

export function signatureHeaders(id: string, body: string, key: Buffer, now: number): Record<string, string> {
  const timestamp = String(Math.floor(now / SECOND))
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")
  return { "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` }
}
