// One project, as five talkative agents would carry it out: a lead and four workers, twelve tasks in three waves.
// Each step is one MCP tool call. The same steps are replayed whatever the hub does with them.

export const LEAD = "lead"
export const WORKERS = ["ada", "ben", "cy", "dee"]

const WAVES = [
  ["Design the order schema", "Set up the payment sandbox", "Sketch the checkout page", "List the test cases"],
  ["Write the order API", "Integrate card payments", "Build the checkout page", "Write the API tests"],
  ["Add order e-mails", "Handle refunds", "Make checkout accessible", "Write the end-to-end test"],
]

const FOLLOW_UPS = [
  (id) => `I have just assigned you ${id}. Let me know if anything is unclear.`,
  (id) => `${id} is on the board for you. Please pick it up when you can.`,
]
const RECEIPTS = ["Got it, starting now, thanks!", "Acknowledged. I'll get started.", "On it.", "Understood, will do."]
const IDLE_NOTICES = ["Standing by.", "Ready for the next task.", "Let me know if you need anything else."]
const THANKS = ["Thanks, great work!", "Thank you for the update.", "Nice work, much appreciated."]
const WELCOMES = ["You're welcome!", "Happy to help.", "No problem. Standing by."]

const pick = (choices, number) => choices[number % choices.length]
const say = (who, to, text, rest) => ({ who, tool: "msg_send", args: { to, text, ...rest } })
const board = (who, action, rest) => ({ who, tool: "task", args: { action, ...rest } })

function start({ id, number, worker, title }) {
  return [
    board(LEAD, "add", { title, owner: worker }),
    say(LEAD, worker, pick(FOLLOW_UPS, number)(id)),
    board(worker, "claim", { id }),
    say(worker, LEAD, pick(RECEIPTS, number)),
  ]
}

/** Every third task needs a real question and answer. */
function work({ id, number, worker }) {
  const question = [
    say(worker, LEAD, `For ${id}, should amounts be cents or decimals?`, { kind: "request" }),
    { ...say(LEAD, worker, "Whole cents, everywhere."), answersLastRequest: true },
    say(worker, LEAD, "Got it, thanks."),
  ]
  return [board(worker, "progress", { id, text: "About half way." }), ...(number % 3 === 0 ? question : [])]
}

function finish({ id, number, worker, title }) {
  return [
    board(worker, "done", { id, text: `${title}: finished, and its tests pass.` }),
    say(worker, LEAD, `${id} is done, and the result is on the board.`),
    say(LEAD, worker, pick(THANKS, number)),
    say(worker, LEAD, pick(WELCOMES, number)),
    say(worker, LEAD, pick(IDLE_NOTICES, number)),
  ]
}

export const STEPS = WAVES.flatMap((titles, wave) => {
  const tasks = titles.map((title, index) => {
    const number = wave * WORKERS.length + index + 1
    return { id: `t${number}`, number, title, worker: WORKERS[index] }
  })
  return [start, work, finish].flatMap((phase) => tasks.flatMap(phase))
})
