import { eventType } from "../event.js"

export const signedIn = eventType<Record<never, never>>("page.signed_in")
export const signedOut = eventType<Record<never, never>>("page.signed_out")
