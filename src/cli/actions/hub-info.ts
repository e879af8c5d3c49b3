import type { Invocation } from "../helpers/invocation.js"
import type { HubInfo } from "../views/hub-info.js"

export function fetchInfo(cli: Invocation): Promise<HubInfo> {
  return cli.connection.request<HubInfo>(() => ({ method: "GET", path: "/v1/info" }))
}
