import type { Basis } from "./basis.ts"
import type { Findings, Minimized } from "./findings.ts"
import type { Obstacle } from "./reason.ts"
import type { Verdict } from "./verdict.ts"

/** A finished run: all that a bundle renders. */
export interface Report {
  readonly verdict: Verdict
  readonly basis: Basis
  readonly findings: Findings
  /** Set on UNVERIFIABLE. */
  readonly obstacle?: Obstacle
  /** Set when a fixture diverged. */
  readonly minimized?: Minimized
  /** How each target ran, for lab-manifest.json. */
  readonly lab: { readonly legacy?: unknown; readonly candidate?: unknown }
}
