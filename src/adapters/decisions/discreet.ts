/** A shorter value says little, and would be found inside other words. */
const SHORTEST = 3

/**
 * What a side said about an event, with each of the event's values replaced by its name. An error may quote any of them,
 * and in a sentence masking cannot know a value by its field.
 */
export const withoutValues = (said: string, event: string): string => {
  const names = new Map<string, string>()
  try {
    JSON.parse(event, (name, value: unknown) => {
      const text = typeof value === "string" || typeof value === "number" ? String(value) : ""
      if (text.length >= SHORTEST) names.set(text, name).set(JSON.stringify(text).slice(1, -1), name)
      return value
    })
  } catch {
    return "the event is not JSON"
  }
  const quoted = [...names.keys()].filter((text) => said.includes(text)).sort((a, b) => b.length - a.length)
  return quoted.reduce((text, value) => text.replaceAll(value, () => `<${names.get(value)}>`), said)
}
