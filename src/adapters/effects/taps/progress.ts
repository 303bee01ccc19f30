/** Lets a flush wait until a tap has read its source's log up to some position. */
export class Progress {
  private waiters: Array<() => void> = []
  private failure: { readonly cause: unknown } | undefined

  /** Call after every move of the position. */
  moved(): void {
    for (const wake of this.waiters.splice(0)) wake()
  }

  fail(cause: unknown): void {
    this.failure ??= { cause }
    this.moved()
  }

  async until(reached: () => boolean): Promise<void> {
    while (this.failure === undefined && !reached()) await new Promise<void>((wake) => this.waiters.push(wake))
    if (this.failure !== undefined) throw this.failure.cause
  }
}
