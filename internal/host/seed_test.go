package host

import "flag"

// The property tests are seeded. The command line can still choose another seed.
func init() { _ = flag.Set("rapid.seed", "1") }
