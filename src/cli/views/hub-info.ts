import type { Phone } from "../../contract/operations/sign-in.js"
import { printable } from "../../core/text.js"
import { describePhone } from "./phone.js"

export interface HubInfo {
  pid: number
  url: string
  dir: string | null
  version: string
  phone?: Phone
}

export function viewInfo({ pid, url, dir, version, phone }: HubInfo): string {
  return [
    `earshot ${version} at ${url} (process ${pid})`,
    ...(dir ? [`State: ${printable(dir)}`] : []),
    ...(phone ? [`Phone: ${describePhone(phone)}`] : []),
  ].join("\n")
}
