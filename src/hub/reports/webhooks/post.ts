import { createHmac } from "node:crypto"
import { SECOND } from "../../../core/duration.js"
import { describeNetworkError, parseRetryAfter } from "../../../core/http.js"
import { readVariable } from "../../team/variables.js"
import { requestFor } from "./formats.js"
import type { CallFault, WebhookCall } from "./outbox.js"

const LONGEST_CALL = 15 * SECOND

/** Null if it has arrived. A fault names neither the address, which may be the secret, nor what the server said. */
export async function postToWebhook(call: WebhookCall, now: number, stopping: AbortSignal): Promise<CallFault | null> {
  const { webhook, row } = call
  const address = webhook.url ?? readVariable(webhook.variable) ?? ""
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    return { why: `$${webhook.variable} holds no http or https address` }
  const { url, body } = requestFor(call, new URL(address))
  const [key, secret] = [readVariable(webhook.key), readVariable(webhook.secret)]
  const headers = {
    "content-type": "application/json",
    "webhook-id": row.id,
    ...(key && { authorization: `Bearer ${key}` }),
    ...(secret && signatureFor(row.id, body, secret, now)),
  }
  const tooLong = new AbortController()
  const timer = setTimeout(() => tooLong.abort(), LONGEST_CALL)
  try {
    const signal = AbortSignal.any([stopping, tooLong.signal])
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal })
    await response.body?.cancel()
    if (response.ok) return null
    return {
      why: `its address answered with status ${response.status}`,
      retryAt: parseRetryAfter(Object.fromEntries(response.headers), now),
    }
  } catch (cause) {
    return { why: tooLong.signal.aborted ? "its address didn't answer in time" : describeNetworkError(cause) }
  } finally {
    clearTimeout(timer)
  }
}

/** As Standard Webhooks has it, so that its libraries can check it. Their secrets are base64, after `whsec_`. */
function signatureFor(id: string, body: string, secret: string, now: number): Record<string, string> {
  const timestamp = String(Math.floor(now / SECOND))
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")
  return { "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` }
}
