import { eventType } from "../event.js"

export const signedIn = eventType("page.signed_in")
export const signedOut = eventType("page.signed_out")
// These name no address, since guests may read the log.
export const phoneOpened = eventType("page.phone_opened")
export const phoneClosed = eventType("page.phone_closed")
