// Everything exported here is kept for good.

export type { Worktree } from "../briefing/worktree.schema.js"
export { EarshotError } from "../core/errors.js"
export type { Delivery, Message, Page, Receipt } from "../mail/message.schema.js"
export type { AuditEvent } from "../reports/operations.schema.js"
export type { Routing } from "../routing/routing.schema.js"
export type { Member } from "../team/member.schema.js"
export type { Reservation, Task } from "../work/task.schema.js"
export type { AskOptions, Client, SendOptions } from "./client.js"
export { type ConnectOptions, connect } from "./connect.js"
export type { Bid, Offer, Subscription } from "./negotiating.js"
