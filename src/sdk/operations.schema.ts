import { archiveOperations } from "../archive/operations.schema.js"
import { briefingOperations } from "../briefing/operations.schema.js"
import { characterOperations } from "../character/operations.schema.js"
import { clientOperations } from "../clients/operations.schema.js"
import type { InputOf, OutputOf } from "../core/operation.js"
import { mailOperations } from "../mail/operations.schema.js"
import { pageOperations } from "../page/operations.schema.js"
import { reportOperations } from "../reports/operations.schema.js"
import { routingOperations } from "../routing/operations.schema.js"
import { teamOperations } from "../team/operations.schema.js"
import { settingsOperations } from "../team/settings-operations.schema.js"
import { workOperations } from "../work/operations.schema.js"

/** The one table of operations. Clients import only its type, so that they start quickly. */
export const operations: typeof mailOperations &
  typeof teamOperations &
  typeof archiveOperations &
  typeof settingsOperations &
  typeof characterOperations &
  typeof reportOperations &
  typeof clientOperations &
  typeof workOperations &
  typeof routingOperations &
  typeof briefingOperations &
  typeof pageOperations = {
  ...mailOperations,
  ...teamOperations,
  ...archiveOperations,
  ...settingsOperations,
  ...characterOperations,
  ...reportOperations,
  ...clientOperations,
  ...workOperations,
  ...routingOperations,
  ...briefingOperations,
  ...pageOperations,
}

export type OperationName = keyof typeof operations
/** Those that programs may rely on. */
export type PublicOperationName = {
  [Name in OperationName]: (typeof operations)[Name]["access"] extends "local" | "guest" | "page" ? never : Name
}[OperationName]
export type Input<Name extends OperationName> = InputOf<(typeof operations)[Name]>
export type Output<Name extends OperationName> = OutputOf<(typeof operations)[Name]>

/** Runs operations as one member, whether over a connection or inside the hub. */
export interface Caller {
  call<Name extends OperationName>(
    name: Name,
    input: Input<Name>,
    options?: { signal?: AbortSignal; isParting?: boolean },
  ): Promise<Output<Name>>
}
