package checks

import (
	"fmt"
	"slices"
	"strings"
)

// Profile says how much proof work needs. A higher one asks for all that the lower ones do.
type Profile int

// The profiles.
const (
	Solo Profile = iota
	SoloStrict
	DualReview
	Governed
)

// Profiles returns the names, lowest first.
func Profiles() []string { return []string{"solo", "solo-strict", "dual-review", "governed"} }

func (p Profile) String() string { return Profiles()[p] }

// MarshalText writes the profile's name.
func (p Profile) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a profile's name, in any case.
func (p *Profile) UnmarshalText(text []byte) error {
	i := slices.Index(Profiles(), strings.ReplaceAll(strings.ToLower(strings.TrimSpace(string(text))), "_", "-"))
	if i < 0 {
		return fmt.Errorf("unknown profile %q: use one of %s", text, strings.Join(Profiles(), ", "))
	}
	*p = Profile(i)
	return nil
}

// Strict reports whether edits need reading first, loops are stopped rather than warned of, and tools are logged.
func (p Profile) Strict() bool { return p >= SoloStrict }

// NeedsReview reports whether a second agent must look at the work.
func (p Profile) NeedsReview() bool { return p >= DualReview }

// RisenFor returns the profile that an amount calls for: one above the configured one for each whole step, as far as
// allowed.
func (s *Settings) RisenFor(amount, step int) Profile {
	if step < 1 {
		return s.Profile
	}
	return max(s.Profile, min(s.Profile+Profile(amount/step), s.Rise.UpTo))
}

// DescribeRise tells a user when the profile goes up by itself. It is empty if it cannot.
func (s *Settings) DescribeRise() string {
	var causes []string
	if s.Rise.Files > 0 {
		causes = append(causes, fmt.Sprintf("one session changes %d source files", s.Rise.Files))
	}
	if s.Rise.Failures > 0 {
		causes = append(causes, fmt.Sprintf("new failures stop the gate %d times in a row", s.Rise.Failures))
	}
	if len(causes) == 0 || s.Rise.UpTo <= s.Profile {
		return ""
	}

	return fmt.Sprintf("The gate can get stricter by itself, up to the profile %s: a step each time %s. "+
		"To prevent that, set up_to = %q under [gate.rise].", s.Rise.UpTo, strings.Join(causes, ", or "), s.Profile)
}
