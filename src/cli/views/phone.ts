import type { Phone } from "../../contract/operations/sign-in.js"
import { printable } from "../../core/text.js"
import type { Finding } from "../../shared/clients/setup/doctor.js"

export const CLOSE_PHONE = "earshot ui --phone --close"

/** Where the page is open to phones, or why it isn't just now. */
export function describePhone({ url, listensOn, until, problem }: Phone): string {
  if (problem) return printable(`${url} is down, since the hub can't listen on ${listensOn}: ${problem}`)
  const through = new URL(url).host === listensOn ? "" : `, which leads to ${listensOn},`
  return printable(`the page is open at ${url}${through} until ${until.slice(0, 10)}`)
}

export function phoneFinding(phone: Phone): Finding {
  const detail = describePhone(phone)
  if (!phone.problem) return { check: "phone", result: "note", detail, fix: `${CLOSE_PHONE} ends that sooner.` }
  const fix = `The hub keeps trying. earshot ui --phone moves it, and ${CLOSE_PHONE} ends it.`
  return { check: "phone", result: "fault", detail, fix }
}
