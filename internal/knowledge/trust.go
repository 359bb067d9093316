package knowledge

import (
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// TrustSetting names the setting that holds the user's trust in a checkout.
// Trust belongs to a checkout on this disk, since any fork shares the project's id.
func TrustSetting(checkout *kernel.Checkout) string { return "trust:" + checkout.Repository.CommonDir }

// IsTrusted reports whether a checkout's committed knowledge applies without review.
// That holds also after a change to the exemptions in its settings, which have no bearing on knowledge.
func IsTrusted(r *db.Reader, checkout *kernel.Checkout) (bool, error) {
	value, err := r.Setting(TrustSetting(checkout))
	return strings.HasPrefix(value, checkout.Stamp+" "), err
}
