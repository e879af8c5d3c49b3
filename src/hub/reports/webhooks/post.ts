import { createHmac } from "node:crypto"
import { SECOND } from "../../../core/duration.js"
import { describeNetworkError, parseRetryAfter } from "../../../core/http.js"
import { readVariable } from "../../team/variables.js"
import { buildRequest } from "./formats.js"
import type { CallError, WebhookCall } from "./outbox.js"

const TIMEOUT = 15 * SECOND

/** Returns null on success. An error never repeats the address, which may be a secret, or the server's response. */
export async function postToWebhook(
  call: WebhookCall,
  pageUrl: string | undefined,
  now: number,
  stopping: AbortSignal,
): Promise<CallError | null> {
  const { webhook, row } = call
  const address = webhook.url ?? readVariable(webhook.variable) ?? ""
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    return { why: `$${webhook.variable} holds no http or https address` }
  const { url, body } = buildRequest(call, new URL(address), pageUrl)
  const [key, secret] = [readVariable(webhook.key), readVariable(webhook.secret)]
  const headers = {
    "content-type": "application/json",
    "webhook-id": row.id,
    ...(key && { authorization: `Bearer ${key}` }),
    ...(secret && signatureHeaders(row.id, body, secret, now)),
  }
  const timeout = new AbortController()
  const timer = setTimeout(() => timeout.abort(), TIMEOUT)
  try {
    const signal = AbortSignal.any([stopping, timeout.signal])
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal })
    await response.body?.cancel()
    if (response.ok) return null
    return {
      why: `its address answered with status ${response.status}`,
      retryAt: parseRetryAfter(Object.fromEntries(response.headers), now),
    }
  } catch (cause) {
    return { why: timeout.signal.aborted ? "its address didn't answer in time" : describeNetworkError(cause) }
  } finally {
    clearTimeout(timer)
  }
}

/** Signs as Standard Webhooks specifies, so that its libraries can verify. Their secrets are `whsec_` and base64. */
function signatureHeaders(id: string, body: string, secret: string, now: number): Record<string, string> {
  const timestamp = String(Math.floor(now / SECOND))
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")
  return { "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` }
}
