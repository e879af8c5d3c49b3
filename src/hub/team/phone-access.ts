import type { Phone, PhoneRequest } from "../../contract/operations/sign-in.js"

/** The hub's second listener, which serves only the page. It belongs to the process, and is no part of a team's data. */
export interface PhoneAccess {
  /** Null unless the human has opened it. */
  readonly current: Phone | null
  /** `others` are this machine's other addresses that a phone might reach, if the hub had to choose. */
  open(request: PhoneRequest): Promise<{ phone: Phone; others: string[] }>
  /** Resolves with what was open, if anything. */
  close(): Promise<Phone | null>
}
