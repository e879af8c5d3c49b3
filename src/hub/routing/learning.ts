import { routeOverridden } from "../../contract/events/routing.js"
import type { Content } from "../../contract/message.js"
import type { routingOperations } from "../../contract/operations/routing.js"
import type { DigestView } from "../../contract/routing.js"
import { EarshotError } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"
import type { StoredMessage } from "../mail/messages.js"
import { contentOf, loadMessage } from "../mail/messages.js"
import { query } from "../store/query.js"
import type { DigestRow } from "../store/tables/routing.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Context, Handlers, WriteContext } from "../team/context.js"
import { requireCanManage } from "../team/credentials.js"
import { viewMember } from "../team/member-view.js"
import { saveMembership } from "../team/membership.js"
import { isInRoom } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"
import { Digest } from "./router/digest.js"
import { summarize } from "./router/digest-summary.js"
import { forget, forgetOwnWords } from "./router/forgetting.js"
import type { Lesson, Profile } from "./router/types.js"
import { findRouting } from "./routings.js"

// The team's digest is stored as a snapshot and the lessons since, so that a lesson costs one small row.

const SNAPSHOT_EVERY = 50

const selectSnapshot = query(({ db, team }) =>
  db.selectFrom("digests").select(["snapshot", "profiles"]).where("team", "=", team),
)

const selectLessons = query(({ db, team }) =>
  db
    .selectFrom("lessons")
    .innerJoin("messages", (on) => on.on("messages.team", "=", team).onRef("messages.seq", "=", "lessons.message"))
    .select(["details", "content"])
    .where("lessons.team", "=", team)
    .orderBy("number"),
)

const saveSnapshot = query(({ db, team }, p: DigestRow) => {
  const values = { snapshot: p.snapshot, profiles: p.profiles }
  return db
    .insertInto("digests")
    .values({ team, ...values })
    .onConflict((conflict) => conflict.column("team").doUpdateSet(values))
})

const removeLessons = query(({ db, team }) => db.deleteFrom("lessons").where("team", "=", team))

const selectOverrides = query(({ db, team }, p: { message: number }) =>
  db
    .selectFrom("events")
    .select("seq")
    .where("team", "=", team)
    .where("message", "=", p.message)
    .where("type", "=", routeOverridden.name),
)

async function loadLearning(tx: ReadTransaction): Promise<{ digest: Digest; profiles: string; sinceSnapshot: number }> {
  const { snapshot, profiles = "[]" } = (await tx.first(selectSnapshot)) ?? {}
  const digest = snapshot ? Digest.parse(snapshot) : Digest.empty()
  const [lessons, team] = [await tx.all(selectLessons), JSON.parse(profiles)]
  for (const row of lessons) digest.learn({ ...JSON.parse(row.details), text: textOf(contentOf(row)) }, team)
  return { digest, profiles, sinceSnapshot: lessons.length }
}

export async function digestOf(tx: ReadTransaction): Promise<Digest> {
  return (await tx.cached(loadLearning)).digest
}

/** What the router reads of a post. */
export function textOf({ subject, text }: Content): string {
  return subject ? `${subject}\n${text}` : text
}

export function profileOf({ id, name, role, profile, expertise }: Teammate): Profile {
  return { id, name, role, description: profile, skills: expertise.skills, subjects: expertise.subjects }
}

function profilesOf({ roster }: Context): Profile[] {
  return roster.active.filter(({ human }) => !human).map(profileOf)
}

export async function teach(
  change: WriteContext,
  post: StoredMessage,
  outcome: Omit<Lesson, "text" | "room">,
): Promise<void> {
  if (post.withdrawn) return
  const { tx, roster } = change
  const room = roster.roomWithId(post.room)
  const lesson = { ...outcome, room: room?.members ? room.id : undefined }
  const learning = await tx.cached(loadLearning)
  const team = profilesOf(change)
  const profiles = JSON.stringify(team)
  await tx.insert("lessons", [{ number: learning.sinceSnapshot++, message: post.seq, details: JSON.stringify(lesson) }])
  learning.digest.learn({ ...lesson, text: textOf(contentOf(post)) }, team)
  if (profiles === learning.profiles && learning.sinceSnapshot < SNAPSHOT_EVERY) return
  await takeSnapshot(tx, profiles)
}

/** For erasing: the words of these posts, and what the digest has read in this member's profile. */
export async function forgetInDigest(change: WriteContext, posts: readonly string[], member?: number): Promise<void> {
  const digest = await digestOf(change.tx)
  forget(digest.memory, posts, member)
  await takeSnapshot(change.tx, JSON.stringify(profilesOf(change)))
}

/** The digest shows its words to the team, so those of a withdrawn post must go. */
export async function forgetWithdrawn(change: WriteContext, message: number): Promise<void> {
  const { tx } = change
  const routing = await findRouting(tx, message)
  if (!routing) return
  const lessons = routing.answered.length + routing.claims.length + (await tx.all(selectOverrides, { message })).length
  const content = contentOf(await loadMessage(tx, message))
  if (lessons === 0 || content.erased) return
  forgetOwnWords((await digestOf(tx)).memory, textOf(content), lessons)
  await takeSnapshot(tx, JSON.stringify(profilesOf(change)))
}

async function takeSnapshot(tx: Transaction, profiles: string): Promise<void> {
  const learning = await tx.cached(loadLearning)
  await tx.run(saveSnapshot, { snapshot: learning.digest.serialize(), profiles })
  await tx.run(removeLessons)
  Object.assign(learning, { profiles, sinceSnapshot: 0 })
}

/** With `rooms`, the words that it knows only from other private rooms are left out. */
export async function viewDigest(context: Context, rooms?: readonly number[]): Promise<DigestView> {
  const whole = await digestOf(context.tx)
  const digest = rooms ? whole.within(rooms) : whole
  const { agents, complements, suggestions } = summarize(digest, profilesOf(context))
  const nameOf = (id: number) => context.roster.get(id).name
  return {
    lessons: digest.lessons,
    agents: agents.map(({ id, ...rest }) => ({ name: nameOf(id), ...rest })),
    complements: complements.map(({ ids, topics }) => ({ members: ids.map(nameOf), topics })),
    suggestions: suggestions.map(({ id, subjects }) => ({ name: nameOf(id), subjects })),
  }
}

export const digestHandlers: Pick<Handlers<typeof routingOperations>, "digest" | "acceptSuggestion"> = {
  digest: {
    async run(call) {
      const { roster, speaker } = call
      requireCanManage(call, undefined, "read the digest")
      const ownRooms = roster.rooms.filter((room) => isInRoom(room, speaker)).map(({ id }) => id)
      return viewDigest(call, speaker.human ? undefined : ownRooms)
    },
  },

  acceptSuggestion: {
    async run(call, { name, subjects }) {
      const member = call.roster.requireActive(name)
      const suggested = (await viewDigest(call)).suggestions.find((one) => one.name === member.name)?.subjects ?? []
      const stray = subjects?.find((subject) => !suggested.includes(subject.toLowerCase()))
      if (suggested.length === 0 || stray !== undefined) {
        throw new EarshotError(
          "not_found",
          `the digest suggests ${suggested.length === 0 ? "nothing" : `${listed(suggested)}, but not ${quoted(stray ?? "")},`} for ${member.name}.`,
          `earshot join ${member.name} --subjects sets any subjects.`,
        )
      }
      const accepted = subjects?.map((subject) => subject.toLowerCase()) ?? suggested
      const expertise = { ...member.expertise, subjects: [...member.expertise.subjects, ...accepted] }
      return viewMember(call, await saveMembership(call, { ...member, expertise }, call.speaker))
    },
  },
}
