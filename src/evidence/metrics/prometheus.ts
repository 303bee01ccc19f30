export type Labels = Readonly<Record<string, string>>

/** A null value is one that nothing has measured, and is left out rather than written as zero. */
export type Sample = readonly [labels: Labels, value: number | null]

export type Gauge = readonly [name: string, help: string, samples: number | ReadonlyArray<Sample>]

const quoted = (value: string): string => `"${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`

const labelsText = (labels: Labels): string => {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${quoted(value)}`)
  return pairs.length === 0 ? "" : `{${pairs.join(",")}}`
}

/** Prometheus's text format. Each name follows `prefix` and an underscore. */
export const gaugesText = (prefix: string, gauges: ReadonlyArray<Gauge>): string =>
  gauges
    .flatMap(([suffix, help, given]) => {
      const name = `${prefix}_${suffix}`
      const samples: ReadonlyArray<Sample> = typeof given === "number" ? [[{}, given]] : given
      return [
        `# HELP ${name} ${help}\n# TYPE ${name} gauge\n`,
        ...samples.map(([labels, value]) => (value === null ? "" : `${name}${labelsText(labels)} ${value}\n`)),
      ]
    })
    .join("")
