import type { Settings } from "../../../contract/settings.js"
import { errorCode, errorMessage } from "../../../core/errors.js"
import type { SettingsFile } from "../../../shared/local/settings-file.js"
import { isDatabaseFailure } from "../../store/database.js"
import type { ReadTransaction } from "../../store/transaction.js"
import { areSameSettings, storedSettings } from "../../team/stored-settings.js"

/** Where a team's settings come from. */
export interface SettingsSource {
  /** The latest settings, for use outside a transaction. */
  readonly current: Settings
  /** For the local user: why the settings in force differ from the file. */
  readonly problem: string | null
  asOf(tx: ReadTransaction): Settings | Promise<Settings>
  /** Runs before each call, and resolves once any edit of the file has been handled. */
  follow(): Promise<void>
}

interface Listener {
  /** Updates the team to match new settings. */
  apply(settings: Settings): Promise<void>
  onNew(): Promise<void>
}

/** On SQLite, an edit of the file applies to the next call. After a broken edit, the last good settings stand. */
export class SettingsInFile implements SettingsSource {
  problem: string | null = null
  private reloading: Promise<void> = Promise.resolve()

  constructor(
    private readonly file: SettingsFile,
    public current: Settings,
    private readonly listener: Listener,
  ) {}

  asOf(): Settings {
    return this.current
  }

  follow(): Promise<void> {
    if (this.file.hasChanged()) this.reloading = this.reloading.then(() => this.reload())
    return this.reloading
  }

  private async reload(): Promise<void> {
    try {
      const settings = await this.file.read()
      await this.listener.apply(settings)
      this.current = settings
      this.problem = null
      await this.listener.onNew()
    } catch (cause) {
      if (isDatabaseFailure(errorCode(cause))) this.file.invalidate()
      this.problem = `${errorMessage(cause)} The last good settings still apply.`
    }
  }
}

/** On a shared database the settings are rows. The file, where the hub has one, is only compared with them. */
export class SettingsInDatabase implements SettingsSource {
  private revision = 0
  private inFile: Settings | string | null = null
  private compared: { inFile: unknown; current: Settings; isSame: boolean } | undefined
  private reading: Promise<void> = Promise.resolve()

  constructor(
    private readonly file: SettingsFile | null,
    public current: Settings,
  ) {
    file?.invalidate()
  }

  get problem(): string | null {
    const { inFile, current } = this
    if (inFile === null || typeof inFile === "string") return inFile
    if (this.compared?.inFile !== inFile || this.compared.current !== current)
      this.compared = { inFile, current, isSame: areSameSettings(inFile, current) }
    return this.compared.isSame
      ? null
      : "earshot.yaml differs from the settings that the team goes by. earshot settings show prints those, and earshot settings apply replaces them."
  }

  async asOf(tx: ReadTransaction): Promise<Settings> {
    const settings = await storedSettings(tx)
    if (tx.team.revision >= this.revision) [this.current, this.revision] = [settings, tx.team.revision]
    return settings
  }

  follow(): Promise<void> {
    const { file } = this
    if (file?.hasChanged()) {
      const reading = file.read().catch((cause: unknown) => `${errorMessage(cause)} The applied settings stand.`)
      this.reading = reading.then((inFile) => {
        this.inFile = inFile
      })
    }
    return this.reading
  }
}
