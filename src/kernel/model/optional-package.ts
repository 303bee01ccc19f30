/** The executable loads a package by `require` and the library by `import`, and the two spell the error differently. */
export const isNotInstalled = (error: unknown): boolean =>
  /MODULE_NOT_FOUND$/.test(String((error as NodeJS.ErrnoException).code))
