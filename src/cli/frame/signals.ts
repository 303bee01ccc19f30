const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const

const interruption = new AbortController()
let claimed: (() => void) | undefined

/** Aborted, with the exit code as its reason, by the first signal that no command has claimed. */
export const interrupted: AbortSignal = interruption.signal

export const listenForSignals = (): void => {
  for (const [signal, code] of Object.entries(EXIT_CODES)) {
    process.on(signal, () => (claimed === undefined ? interruption.abort(code) : claimed()))
  }
}

/** For a command that runs until it is told to stop: from now on a signal settles the promise and interrupts nothing. */
export const claimSignals = (): Promise<void> => new Promise((resolve) => (claimed = resolve))
