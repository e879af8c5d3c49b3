import type { Phone, PhoneRequest } from "../../contract/operations/sign-in.js"
import { EarshotError } from "../../core/errors.js"
import { listed, printable } from "../../core/text.js"
import { LOOPBACK } from "../../shared/local/network.js"
import type { Invocation } from "../helpers/invocation.js"
import { style } from "../helpers/terminal.js"
import { CLOSE_PHONE, describePhone } from "../views/phone.js"
import { viewQrCode } from "../views/qr-code.js"
import { wrap } from "../views/wrap.js"

interface PhoneLink {
  url: string
  /** Null for a hub elsewhere, which the phone reaches as this command does. */
  phone: Phone | null
  others: string[]
}

export async function letPhoneIn(cli: Invocation, request: PhoneRequest): Promise<void> {
  const isLocal = cli.finder.location !== null
  if (!isLocal && Object.keys(request).length > 0) throw hubIsElsewhere()
  const opened = isLocal ? await cli.call("openPhone", request) : { phone: null, others: [] }
  const { origin, pathname, search } = new URL((await cli.call("signInLink", {})).url)
  if (!isLocal && LOOPBACK.test(origin)) throw hubIsElsewhere(`a phone can't reach ${origin}`)
  // With `confirm`, the link is used up by a tap, and not by whatever fetches a preview of it.
  const url = `${opened.phone?.url ?? origin}${pathname}${search}&confirm`
  await cli.show({ url, ...opened }, viewPhoneLink)
}

export async function closePhone(cli: Invocation): Promise<void> {
  if (cli.finder.location === null) throw hubIsElsewhere()
  await cli.callAndShow("closePhone", {}, ({ closed }) =>
    closed ? `The page is no longer open at ${printable(closed.url)}.` : "The page was not open to phones.",
  )
}

function hubIsElsewhere(what = "this command calls the hub with a token"): EarshotError {
  return new EarshotError(
    "forbidden",
    `${what}, and only the user of the hub's own machine can change where it listens.`,
    "Run earshot ui --phone in the team's repository there, without EARSHOT_URL.",
  )
}

/** The code comes last, so that a small window shows all of it. */
function viewPhoneLink({ url, phone, others }: PhoneLink): string {
  const sentences = [
    phone && `For phones, ${describePhone(phone)}.`,
    phone && `${CLOSE_PHONE} ends that sooner.`,
    url.startsWith("http:") && "This is plain HTTP, so use it only on a network that you trust.",
    others.length > 0 &&
      `If the phone can't reach it, add ${listed(
        others.map((host) => `--host ${host}`),
        "or",
      )}.`,
  ]
  return [
    ...sentences.flatMap((sentence) => (sentence ? wrap("", sentence) : [])),
    "Scan the code, or open this link:",
    `  ${printable(url)}`,
    style.dim("It signs in one browser, within 30 minutes."),
    viewQrCode(url),
  ].join("\n")
}
