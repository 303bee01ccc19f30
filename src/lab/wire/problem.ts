/** Why bytes are not what their headers say, or which limit they are past. It never quotes them. */
export interface Problem {
  readonly problem: string
}

export const isProblem = (result: unknown): result is Problem =>
  typeof result === "object" && result !== null && "problem" in result
