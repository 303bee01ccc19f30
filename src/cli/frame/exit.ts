export const NO_VERDICT = 3

export interface Ending {
  readonly code: number
  readonly stdout?: string
  readonly stderr?: string
}

const writeResult = process.stdout.write.bind(process.stdout)
let leaving = false

/** Exits once both streams have taken everything, which on a pipe is later than `write` returns. */
export const leave = ({ code, stdout = "", stderr = "" }: Ending): void => {
  if (leaving) return
  leaving = true
  process.stderr.write(stderr, () => writeResult(stdout, () => process.exit(code)))
}

/** The configuration, its taps and its oracles run in this process. None of them may write the result or the exit code. */
export const guardEnding = (): void => {
  process.stdout.write = process.stderr.write.bind(process.stderr)
  // A reader that went away is no reason to change the exit code.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})
  process.on("exit", () => {
    if (leaving) return
    process.exitCode = NO_VERDICT
    process.stderr.write(
      "harness: the process ended before the command did.\n" +
        "Look in harness.config.ts, and what it imports, for a call of process.exit or an await that never ends.\n",
    )
  })
  // Node's own exit code for a crash is 1, which means DIVERGED.
  const crash = (error: unknown): void =>
    leave({
      code: NO_VERDICT,
      stderr: `harness: a defect stopped the run.\n${error instanceof Error ? error.stack : error}\n`,
    })
  process.on("uncaughtException", crash).on("unhandledRejection", crash)
}
