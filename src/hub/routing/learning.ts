import { routeOverridden } from "../../contract/events/routing.js"
import type { Content } from "../../contract/message.js"
import type { DigestView } from "../../contract/routing.js"
import { contentOf, loadMessage, type StoredMessage } from "../mail/messages.js"
import { query } from "../store/query.js"
import type { DigestRow } from "../store/tables/routing.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { emptyDigest, learn } from "./router/digest.js"
import { parseDigest, serializeDigest } from "./router/digest-format.js"
import type { Digest } from "./router/digest-state.js"
import { summarize } from "./router/digest-summary.js"
import { forgetAllWords, forgetUniqueWords } from "./router/forgetting.js"
import type { Lesson, Profile } from "./router/types.js"
import { findRouting } from "./routings.js"

// The team's digest is stored as a snapshot plus a log of the lessons since, so that a lesson costs one small row.
// Loading replays the log against the profiles stored with the snapshot, so a change of profiles needs a new snapshot.

const SNAPSHOT_EVERY = 50

const selectSnapshot = query(({ selectFrom }) => selectFrom("digests").select(["snapshot", "profiles"]))

const selectLessons = query(({ selectFrom, team }) =>
  selectFrom("lessons")
    .innerJoin("messages", (on) => on.on("messages.team", "=", team).onRef("messages.seq", "=", "lessons.message"))
    .select(["details", "content"])
    .orderBy("number"),
)

const saveSnapshot = query(({ db, team }, p: DigestRow) => {
  const values = { snapshot: p.snapshot, profiles: p.profiles }
  return db
    .insertInto("digests")
    .values({ team, ...values })
    .onConflict((conflict) => conflict.column("team").doUpdateSet(values))
})

const removeLessons = query(({ deleteFrom }) => deleteFrom("lessons"))

const selectOverrides = query(({ selectFrom }, p: { message: number }) =>
  selectFrom("events").select("seq").where("message", "=", p.message).where("type", "=", routeOverridden.name),
)

async function loadDigest(tx: ReadTransaction): Promise<{ digest: Digest; profiles: string; sinceSnapshot: number }> {
  const { snapshot, profiles = "[]" } = (await tx.first(selectSnapshot)) ?? {}
  const digest = snapshot ? parseDigest(snapshot) : emptyDigest()
  const [lessons, team] = [await tx.all(selectLessons), JSON.parse(profiles)]
  for (const row of lessons) learn(digest, { ...JSON.parse(row.details), text: postText(contentOf(row)) }, team)
  return { digest, profiles, sinceSnapshot: lessons.length }
}

/** The digest, to read only. With `visibleRooms`, it hides what it has learned only in other private rooms. */
export async function readDigest(tx: ReadTransaction, visibleRooms?: readonly number[]): Promise<Digest> {
  return { ...(await tx.cached(loadDigest)).digest, visibleRooms }
}

export async function viewDigest(context: Context, visibleRooms?: readonly number[]): Promise<DigestView> {
  return summarize(await readDigest(context.tx, visibleRooms), agentProfiles(context))
}

/** The part of a post that the router reads. */
export function postText({ subject, text }: Content): string {
  return subject ? `${subject}\n${text}` : text
}

export function profileOf({ id, name, role, profile, expertise }: Teammate): Profile {
  return { id, name, role, description: profile, skills: expertise.skills, subjects: expertise.subjects }
}

function agentProfiles({ roster }: Context): Profile[] {
  return roster.agents.map(profileOf)
}

export async function recordLesson(context: WriteContext, post: StoredMessage, outcome: Omit<Lesson, "text" | "room">) {
  if (post.withdrawn) return
  const { tx, roster } = context
  const room = roster.roomWithId(post.room)
  const lesson = { ...outcome, room: room?.members ? room.id : undefined }
  const loaded = await tx.cached(loadDigest)
  const team = agentProfiles(context)
  await tx.insert("lessons", [{ number: loaded.sinceSnapshot++, message: post.seq, details: JSON.stringify(lesson) }])
  learn(loaded.digest, { ...lesson, text: postText(contentOf(post)) }, team)
  if (JSON.stringify(team) !== loaded.profiles || loaded.sinceSnapshot >= SNAPSHOT_EVERY) await takeSnapshot(context)
}

/** For erasing. Call it before the posts are overwritten, since loading the digest replays them. */
export async function forgetPosts(context: WriteContext, posts: readonly StoredMessage[]): Promise<void> {
  const { digest } = await context.tx.cached(loadDigest)
  forgetAllWords(digest, posts.map(contentOf).map(postText))
  await takeSnapshot(context)
}

/** For erasing: removes the digest's copy of the words in a member's profile. */
export async function forgetProfile(context: WriteContext, member: number): Promise<void> {
  const stats = (await context.tx.cached(loadDigest)).digest.agents.get(member)
  if (stats) stats.stems = []
  await takeSnapshot(context)
}

/** The digest shows its words to the team, so it must lose those that only a withdrawn post has taught it. */
export async function forgetWithdrawn(context: WriteContext, message: number): Promise<void> {
  const { tx } = context
  const routing = await findRouting(tx, message)
  if (!routing) return
  const lessons = routing.answered.length + routing.claims.length + (await tx.all(selectOverrides, { message })).length
  const content = contentOf(await loadMessage(tx, message))
  if (lessons === 0 || content.erased) return
  forgetUniqueWords((await tx.cached(loadDigest)).digest, postText(content), lessons)
  await takeSnapshot(context)
}

async function takeSnapshot(context: WriteContext): Promise<void> {
  const { tx } = context
  const loaded = await tx.cached(loadDigest)
  const profiles = JSON.stringify(agentProfiles(context))
  await tx.run(saveSnapshot, { snapshot: serializeDigest(loaded.digest), profiles })
  await tx.run(removeLessons)
  Object.assign(loaded, { profiles, sinceSnapshot: 0 })
}
