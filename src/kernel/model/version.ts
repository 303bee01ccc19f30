/** The release. A test holds it equal to package.json's. */
export const HARNESS_VERSION = "0.1.0"
