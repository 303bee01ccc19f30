export const NO_VERDICT = 3

export interface Ending {
  readonly code: number
  readonly stdout?: string
  readonly stderr?: string
}

/** Exits once both streams have taken everything, which on a pipe is later than `write` returns. */
export const leave = ({ code, stdout = "", stderr = "" }: Ending): void => {
  process.stderr.write(stderr, () => process.stdout.write(stdout, () => process.exit(code)))
}
