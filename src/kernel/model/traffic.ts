import type { RawRequest, RawResponse } from "./raw.ts"

/** One entry of a traffic file. `place` says where it stands (`line 12`, `entry 3`) and holds no data. */
export type TrafficEntry =
  | {
      readonly place: string
      readonly request: RawRequest
      /** The file's own recording of the answer. Ids in it are carried into the file's later requests. */
      readonly response?: RawResponse
      /** Takes legacy's answer, which later entries read values from. */
      readonly answered?: (response: RawResponse) => void
      /** Set when `request` is only a guess: gives the entry to send, once those before it have been `answered`. */
      readonly completed?: () => TrafficEntry
    }
  | { readonly place: string; readonly skipped: string }
