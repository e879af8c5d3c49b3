// Everything exported here is kept for good.

export type { Member } from "../../contract/member.js"
export type { Delivery, Message, Page, Receipt } from "../../contract/message.js"
export type { AuditEvent } from "../../contract/operations/reports.js"
export type { Routing } from "../../contract/routing.js"
export type { Reservation, Task } from "../../contract/task.js"
export type { Worktree } from "../../contract/worktree.js"
export { EarshotError } from "../../core/errors.js"
export type { AskOptions, Client, SendOptions } from "./client.js"
export { type ConnectOptions, connect } from "./connect.js"
export type { Bid, Offer, Subscription } from "./negotiate.js"
