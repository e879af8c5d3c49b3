import { phoneClosed, phoneOpened } from "../../../contract/events/page.js"
import type { Phone, signInOperations } from "../../../contract/operations/sign-in.js"
import { EarshotError } from "../../../core/errors.js"
import type { Handlers, PrepareContext } from "../../team/context.js"
import { requireHuman } from "../../team/credentials.js"
import type { PhoneAccess } from "../../team/phone-access.js"

async function accessFor({ read, phone }: PrepareContext): Promise<PhoneAccess> {
  await read(async (call) => requireHuman(call, "open the page to phones, or close it"))
  if (phone) return phone
  throw new EarshotError("conflict", "this hub was not started in the team's repository.", "Run the command there.")
}

export const phoneHandlers = {
  openPhone: {
    prepare: async (context, request) => (await accessFor(context)).open(request),
    async run({ tx, speaker }, _, opened: Awaited<ReturnType<PhoneAccess["open"]>>) {
      tx.emit(phoneOpened, { actor: speaker }, {})
      return opened
    },
  },

  closePhone: {
    prepare: async (context) => (await accessFor(context)).close(),
    async run({ tx, speaker }, _, closed: Phone | null) {
      if (closed) tx.emit(phoneClosed, { actor: speaker }, {})
      return { closed }
    },
  },
} satisfies Partial<Handlers<typeof signInOperations>>
