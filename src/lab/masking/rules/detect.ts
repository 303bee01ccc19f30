import { holdsToken } from "../../../kernel/model/token.ts"
import { type Detector, DETECTORS } from "./detectors.ts"

export const anySign = (signs: ReadonlyArray<RegExp>): RegExp =>
  new RegExp(`(?![a-z])(?:${signs.map(({ source }) => source).join("|")})`)

/** Matches wherever a detector could. */
export const VALUE_SIGN = anySign(DETECTORS.map(({ sign }) => sign))

export interface Detection {
  readonly start: number
  readonly value: string
  readonly detector: Detector
}

/** What the detectors find in text as it stands, in no particular order. */
export const detect = (text: string, skipsNumeric = false): Array<Detection> => {
  const detections: Array<Detection> = []
  if (!VALUE_SIGN.test(text)) return detections
  for (const detector of DETECTORS) {
    if ((skipsNumeric && detector.numeric) || !detector.sign.test(text)) continue
    const { pattern, accept } = detector
    pattern.lastIndex = 0
    for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
      const behind = match[1] ?? ""
      const value = behind + match[0]
      const length = accept?.(value) ?? value.length
      const start = match.index - behind.length
      if (length > 0 && !holdsToken(value)) detections.push({ start, value: value.slice(0, length), detector })
      pattern.lastIndex = Math.max(match.index + 1, start + length)
    }
  }
  return detections
}
