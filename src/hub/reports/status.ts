import type { Status } from "../../contract/operations/reports.js"
import { viewConflicts } from "../overlaps/conflicts.js"
import { guestOf, maySeeAgentsWords } from "../team/access.js"
import type { Call } from "../team/context.js"
import { viewMembers } from "../team/member-view.js"
import { needsYou } from "./needs-you.js"
import { viewRelationships } from "./relationships.js"

export async function viewStatus(call: Call): Promise<Status> {
  const guest = guestOf(call)
  const members = await viewMembers(call, call.roster.all, { withQuote: maySeeAgentsWords(call) })
  return {
    // A guest doesn't see the others' status lines, which quote tasks and mail to the human.
    members: members.map((member) =>
      guest && member.name !== guest.name ? { ...member, lastLine: null, lastInitiative: null } : member,
    ),
    pending: await needsYou(call, { withQuotes: maySeeAgentsWords(call) }),
    conflicts: guest ? [] : await viewConflicts(call),
    ...(await viewRelationships(call, guest)),
  }
}
