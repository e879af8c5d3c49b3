// The public API. No release may remove or rename an export, and each has a JSDoc example.

export type { Member } from "../../contract/member.js"
export type { Delivery, Message, Page, Receipt } from "../../contract/message.js"
export type { AuditEvent } from "../../contract/operations/reports.js"
export type { Peek } from "../../contract/peek.js"
export type { Routing } from "../../contract/routing.js"
export type { Reservation, Task } from "../../contract/task.js"
export type { Worktree } from "../../contract/worktree.js"
export { EarshotError } from "../../core/errors.js"
export type { Client } from "./client.js"
export { type ConnectOptions, connect } from "./connect.js"
export type { Bid, Offer, Subscription } from "./negotiate.js"
export type { AskOptions, SendOptions } from "./send-options.js"
