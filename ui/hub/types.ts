import type { Output } from "../../src/sdk/operations.schema.js"

export type { Delivery, Ref } from "../../src/mail/message.schema.js"
export type { Entry } from "../../src/page/entry.schema.js"
export type { Need } from "../../src/page/operations.schema.js"
export type { AuditEvent } from "../../src/reports/operations.schema.js"
export type { RoomView, Routing } from "../../src/routing/routing.schema.js"
export type { Member } from "../../src/team/member.schema.js"
export type { Reservation, Task } from "../../src/work/task.schema.js"

export type Pair = Output<"status">["pairs"][number]
export type Relationship = Output<"status">["relationships"][number]
export type Overview = Output<"overview">
