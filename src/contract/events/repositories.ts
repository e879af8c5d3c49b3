import { eventType } from "../event.js"

export const repositoryLinked = eventType<{ repository: string }>("repository.linked")
export const repositoryUnlinked = eventType<{ repository: string }>("repository.unlinked")
