import type { Output } from "../../src/contract/operations.js"

export type { Entry } from "../../src/contract/entry.js"
export type { Member } from "../../src/contract/member.js"
export type { Delivery, Ref } from "../../src/contract/message.js"
export type { PendingItem } from "../../src/contract/operations/page.js"
export type { AuditEvent } from "../../src/contract/operations/reports.js"
export type { RoomView, Routing } from "../../src/contract/routing.js"
export type { Reservation, Task } from "../../src/contract/task.js"

export type Pair = Output<"status">["pairs"][number]
export type Relationship = Output<"status">["relationships"][number]
export type Overview = Output<"overview">
