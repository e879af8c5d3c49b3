import { defineChannelPluginEntry } from "openclaw/plugin-sdk/channel-core"
import { defineChannelSetupContract } from "openclaw/plugin-sdk/channel-setup"
import { callerFor, credentialsOf, isConfigured, listAccountIds, resolveAccount, withAccount } from "./accounts.js"
import { type Account, type AccountSettings, CHANNEL, type Config, type Status } from "./gateway-api.js"
import { listen } from "./listener.js"
import { ABOUT, META, SETUP_FIELDS } from "./manifest.js"
import { parseTarget, sendText } from "./outbound.js"
import { registerTools } from "./tools.js"
import { describeError } from "./wording.js"

interface Setup {
  cfg: Config
  accountId: string
  input: AccountSettings
  runtime: { log(line: string): void }
}

/** For `openclaw channels add`, which saves the credentials only once the hub has accepted them. */
const setupContract = defineChannelSetupContract({
  fields: SETUP_FIELDS,
  adapter: {
    configPromotion: "preserve-root",
    async prepareAccountConfigInput({ input, runtime }: Setup) {
      try {
        const credentials = await credentialsOf(input)
        const { name } = await (await callerFor(credentials)).call("me", {})
        runtime.log(`Joined the team at ${credentials.url} as ${name}.`)
        return credentials
      } catch (cause) {
        throw new Error(describeError(cause))
      }
    },
    applyAccountConfig: ({ cfg, accountId, input }: Setup) => withAccount(cfg, accountId, input),
  },
})

export default defineChannelPluginEntry({
  ...ABOUT,
  plugin: {
    id: CHANNEL,
    meta: META,
    capabilities: { chatTypes: ["direct", "group"], reply: true },
    reload: { configPrefixes: [`channels.${CHANNEL}`] },
    config: { listAccountIds: listAccountIds, resolveAccount: resolveAccount, isConfigured },
    setupContract,
    status: {
      // The gateway's own summary leaves out the last error.
      buildAccountSnapshot: ({ account, runtime }: { account: Account; runtime?: Status }) => ({
        ...runtime,
        accountId: account.accountId,
        enabled: account.enabled,
        configured: isConfigured(account),
      }),
    },
    gateway: { startAccount: listen },
    outbound: { deliveryMode: "direct", sendText },
    messaging: {
      targetPrefixes: [CHANNEL],
      normalizeTarget: parseTarget,
      // The hub knows the names, and suggests the nearest to a wrong one.
      targetResolver: { looksLikeId: () => true, hint: "<member, group or room>" },
    },
  },
  registerFull: registerTools,
})
