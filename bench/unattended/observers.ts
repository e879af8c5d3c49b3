import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import type { AuditEvent, Pending } from "../../src/contract/operations/reports.js"

// The two ways in which the harness watches the hub. `status` and the page have the hub look at its clients, which
// would help it to notice, so neither is used.

/** A webhook, to which the hub posts each new item of the needs-you list. */
export async function listenForNeeds(onItem: (item: Pending) => void) {
  const server = createServer(async (request, response) => {
    const { type, data } = (await json(request)) as { type: string; data: Pending }
    response.end()
    if (type === "needs_you") onItem(data)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => server.close() }
}

/** Follows the audit log until the hub goes away, and then rejects. */
export async function followEvents(
  { url, token }: { url: string; token: string },
  onEvent: (event: AuditEvent) => void,
) {
  for (let after = 0; ; ) {
    const response = await fetch(`${url}/v1/audit?after=${after}&wait=30s`, {
      headers: { authorization: `Bearer ${token}` },
    })
    if (!response.ok) throw new Error(`The audit log answered ${response.status}: ${await response.text()}`)
    const { events, cursor } = (await response.json()) as { events: AuditEvent[]; cursor: number }
    for (const event of events) onEvent(event)
    after = cursor
  }
}
