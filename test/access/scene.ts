import { expect } from "vitest"
import { isPublic, isReadOnly } from "../../src/contract/operation.js"
import { operations } from "../../src/contract/operations.js"
import { httpApp } from "../../src/hub/server/http/app.js"
import { startHubs } from "../support/hubs.js"
import { startTeam } from "../support/team.js"
import { settingsOf } from "./story.js"

const HUB = "http://127.0.0.1"

/** The real routes, with no port. Each request shows its secret both as a token and as the page's cookie. */
function frontOf(gateways) {
  const stops = []
  const host = { host: "127.0.0.1", url: HUB, dir: "state", localToken: "local", stop: () => stops.push(true) }
  const app = httpApp(gateways, { ...host, metrics: async () => new Response("") })
  let cookieName = "earshot"

  function open(secret, method, path, body?) {
    const shown = secret && { authorization: `Bearer ${secret}`, cookie: `${cookieName}=${secret}` }
    const headers = { origin: HUB, "content-type": "application/json", accept: "application/json, text/event-stream" }
    return app.request(HUB + path, { method, headers: { ...headers, ...shown }, body: JSON.stringify(body) })
  }

  async function request(...args) {
    const response = await open(...args)
    return response.json()
  }

  /** Each route to an operation, as a function from a secret to the result or the failure. */
  function waysTo(name, input) {
    const operation = operations[name]
    const [method, route] = operation.route.split(" ")
    const path = () => route.replace(/:(\w+)/g, (_, field) => encodeURIComponent(input[field]))
    const ownRoute = (secret) =>
      isReadOnly(operation)
        ? request(secret, method, `${path()}?${new URLSearchParams(input)}`)
        : request(secret, method, path(), input)
    return {
      ...(isPublic(operation) && { route: ownRoute }),
      async calls(secret) {
        const answer = await request(secret, "POST", "/v1/calls", [{ operation: name, input }])
        return answer[0]?.result ?? answer[0] ?? answer
      },
      page: (secret) => request(secret, "POST", `/page/call/${name}`, input),
    }
  }

  async function cookieFrom(link) {
    const response = await app.request(link.replace(/^.*(?=\/page)/, HUB))
    const [, name, value] = /^(\w+)=([^;]+)/.exec(response.headers.get("set-cookie"))
    cookieName = name
    return value
  }

  return { app, stops, open, request, waysTo, cookieFrom }
}

/** A team about to play the story. `human` speaks as its machine's own user. */
async function storyTeam(team, human, front, rows) {
  const tokenFor = async (name, terms = {}) => (await human.call("createToken", { name, ...terms })).token
  const known = { team }
  const secrets = {
    tess: await tokenFor("tess"),
    human: await tokenFor("human"),
    page: await front.cookieFrom((await human.call("signInLink", {})).url),
    get invited() {
      return known.invited?.invitation?.replace(/^.*?\./, "")
    },
    get guest() {
      return known.guest?.token
    },
  }
  /** Calls a step as its rightful caller, with the story's input or another. */
  async function attempt({ operation, by, input, keep }, given = input(known), way = by === "page" ? "page" : "calls") {
    const answer = await front.waysTo(operation, given)[way](secrets[by])
    if (keep && !answer.error) known[keep] = answer
    return answer
  }
  async function play(step) {
    if (step.by === "nobody") return {}
    const answer = await attempt(step)
    expect(answer.error, `${step.operation} by ${step.by}`).toBeUndefined()
    return answer
  }
  /** Returns a function that gives the rows that were added or removed since this call. */
  async function watchRows() {
    const before = new Set(await rows())
    return async () => {
      const after = new Set(await rows())
      return [...before, ...after].filter((row) => !before.has(row) || !after.has(row))
    }
  }
  return { human, front, known, secrets, tokenFor, attempt, play, watchRows }
}

export async function oneTeam(dialect) {
  if (dialect === "postgres") return (await sharedHub()).shop
  const { hub, human, sql, clock } = await startTeam(dialect, settingsOf("shop"))
  const front = frontOf({ isShared: false, gatewayFor: async () => hub.dispatcher, checkReady: async () => {} })
  const tables = await sql(`select list.name from sqlite_schema list, pragma_table_info(list.name) field
    where list.type = 'table' and field.name = 'team'`)
  const rowsIn = async ({ name }) => (await sql(`select * from ${name}`)).map((row) => name + JSON.stringify(row))
  return {
    ...(await storyTeam("shop", human, front, async () => (await Promise.all(tables.map(rowsIn))).flat())),
    clock,
  }
}

/** Two teams with the same members, behind the hub that was started in the shop's repository. */
export async function twoTeams() {
  const { shop, teamAt, startHub, clock } = await sharedHub()
  // Otherwise the two teams' first events would have the same hashes.
  await clock.advance("1s")
  return { shop, bank: await teamAt(await startHub(settingsOf("bank")), "bank") }
}

async function sharedHub() {
  const { home, startHub, sql, clock } = await startHubs(settingsOf("shop"))
  const front = frontOf(home.teams)
  // Presence rows are written in the background, at no step in particular.
  const tables = await sql(`select table_name as name from information_schema.columns
    where table_schema = current_schema() and column_name = 'team' and table_name != 'presences'`)
  async function teamAt(hub, team) {
    const [{ id }] = await sql(`select id from teams where name = '${team}'`)
    const everything = [
      `select 'teams' || json_build_array(name, paused, head_hash) as line from teams where id = ${id}`,
      ...tables.map(({ name }) => `select '${name}' || row_to_json(one) from ${name} one where team = ${id}`),
    ].join(" union all ")
    // A hub works out a team's timer for stalls again when it opens that team, which it also does in the background.
    const isStallTimer = (line: string) => /^timers.*"kind":"stall"/.test(line)
    const rows = async () => (await sql(everything)).map(({ line }) => line).filter((line) => !isStallTimer(line))
    return { ...(await storyTeam(team, hub.as("human"), front, rows)), clock }
  }
  return { shop: await teamAt(home, "shop"), teamAt, startHub, clock }
}

/**
 * Secrets that must not work. Those that once did were a human's, and have been used, so a hub may have cached them.
 */
export async function worthlessSecrets({ human, front, clock }) {
  const [revoked, expired] = [
    await human.call("createToken", { name: "human" }),
    await human.call("createToken", { name: "human", expires: "1s" }),
  ]
  const cookie = await front.cookieFrom((await human.call("signInLink", {})).url)
  for (const { token } of [revoked, expired]) expect((await front.request(token, "GET", "/v1/me")).name).toBe("human")
  await human.call("revokeToken", { name: "human", id: revoked.id })
  expect(await front.request(cookie, "POST", "/page/sign-out")).toEqual({})
  await clock.advance("1s")
  return {
    "no token": undefined,
    "a made-up one": `${revoked.token}0`,
    "a revoked one": revoked.token,
    "an expired one": expired.token,
    "a cookie that signed out": cookie,
  }
}
