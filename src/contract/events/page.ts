import { eventType } from "../event.js"

export const signedIn = eventType("page.signed_in")
export const signedOut = eventType("page.signed_out")
