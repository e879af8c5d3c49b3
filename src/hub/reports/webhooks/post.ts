import { SECOND } from "../../../core/duration.js"
import { describeNetworkError, parseRetryAfter } from "../../../core/http.js"
import { proxyFetch } from "../../../shared/proxy/proxy-fetch.js"
import { readVariable } from "../../team/variables.js"
import { buildRequest } from "./formats.js"
import type { CallError, WebhookCall } from "./outbox.js"
import { explainRefusal } from "./refusals.js"
import { signatureHeaders, signingKeys } from "./signature.js"

const TIMEOUT = 15 * SECOND
/** The statuses with which receivers refuse a signature. */
const UNVERIFIED = [400, 401, 403]

/** Returns null on success. An error never repeats the address, which may be a secret, or a server's own words. */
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
  const { format, url, body } = buildRequest(call, new URL(address), pageUrl)
  const [token, secret] = [readVariable(webhook.key), readVariable(webhook.secret)]
  const timeout = new AbortController()
  const timer = setTimeout(() => timeout.abort(), TIMEOUT)
  const signal = AbortSignal.any([stopping, timeout.signal])
  const post = async (key: Buffer | undefined) => {
    const headers = {
      "content-type": "application/json",
      "webhook-id": row.id,
      ...(token && { authorization: `Bearer ${token}` }),
      ...(key && signatureHeaders(row.id, body, key, now)),
    }
    const response = await proxyFetch(url, { method: "POST", headers, body, redirect: "manual", signal })
    return { response, start: await readStart(response) }
  }
  try {
    const [key, otherKey] = secret ? signingKeys(secret) : []
    const first = await post(key)
    const { response, start } = otherKey && UNVERIFIED.includes(first.response.status) ? await post(otherKey) : first
    if (response.ok) return null
    const retryAt = parseRetryAfter(Object.fromEntries(response.headers), now)
    return { ...explainRefusal(format, response.status, start), retryAt }
  } catch (cause) {
    return { why: timeout.signal.aborted ? "its address didn't answer in time" : describeNetworkError(cause) }
  } finally {
    clearTimeout(timer)
  }
}

/** The first piece of a refusal's body. The rest is dropped, since it may have no end. */
async function readStart({ ok, body }: Response): Promise<string> {
  const reader = body?.getReader()
  const piece = ok ? undefined : await reader?.read().catch(() => undefined)
  await reader?.cancel().catch(() => {})
  return new TextDecoder().decode(piece?.value)
}
