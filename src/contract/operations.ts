import type { InputOf, OutputOf } from "./operation.js"
import { archiveOperations } from "./operations/archive.js"
import { briefingOperations } from "./operations/briefing.js"
import { characterOperations } from "./operations/character.js"
import { dialogOperations } from "./operations/dialogs.js"
import { launchOperations } from "./operations/launches.js"
import { mailOperations } from "./operations/mail.js"
import { overlapOperations } from "./operations/overlaps.js"
import { pageOperations } from "./operations/page.js"
import { peekOperations } from "./operations/peek.js"
import { reportOperations } from "./operations/reports.js"
import { repositoryOperations } from "./operations/repositories.js"
import { routingOperations } from "./operations/routing.js"
import { clientOperations } from "./operations/sessions.js"
import { settingsOperations } from "./operations/settings.js"
import { startupOperations } from "./operations/startup.js"
import { teamOperations } from "./operations/team.js"
import { turnOperations } from "./operations/turns.js"
import { usageOperations } from "./operations/usage.js"
import { workOperations } from "./operations/work.js"

/**
 * The one table of operations. Clients and the page import only its types, so that they don't load zod. Its type is
 * written out so that the SDK's declaration file refers to each group instead of repeating it.
 */
export const operations: typeof mailOperations &
  typeof turnOperations &
  typeof teamOperations &
  typeof archiveOperations &
  typeof settingsOperations &
  typeof characterOperations &
  typeof reportOperations &
  typeof peekOperations &
  typeof overlapOperations &
  typeof usageOperations &
  typeof clientOperations &
  typeof dialogOperations &
  typeof workOperations &
  typeof routingOperations &
  typeof briefingOperations &
  typeof repositoryOperations &
  typeof launchOperations &
  typeof startupOperations &
  typeof pageOperations = {
  ...mailOperations,
  ...turnOperations,
  ...teamOperations,
  ...archiveOperations,
  ...settingsOperations,
  ...characterOperations,
  ...reportOperations,
  ...peekOperations,
  ...overlapOperations,
  ...usageOperations,
  ...clientOperations,
  ...dialogOperations,
  ...workOperations,
  ...routingOperations,
  ...briefingOperations,
  ...repositoryOperations,
  ...launchOperations,
  ...startupOperations,
  ...pageOperations,
}

type Table = typeof operations

export type OperationName = keyof Table
/** The names of the operations whose entries match `Fields`. */
export type OperationNameWith<Fields> = {
  [Name in OperationName]: Table[Name] extends Fields ? Name : never
}[OperationName]
/** The operations that programs may rely on. */
export type PublicOperationName = OperationNameWith<{ access: "member" | "human" }>
export type PageOperationName = OperationNameWith<{ page: true }>
export type Input<Name extends OperationName> = InputOf<Table[Name]>
export type Output<Name extends OperationName> = OutputOf<Table[Name]>

export function isOperationName(name: string): name is OperationName {
  return Object.hasOwn(operations, name)
}

/** Runs operations as one member, whether over a connection or inside the hub. */
export interface Caller {
  call<Name extends OperationName>(
    name: Name,
    input: Input<Name>,
    options?: { signal?: AbortSignal; isBestEffort?: boolean },
  ): Promise<Output<Name>>
}
