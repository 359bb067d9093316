package guard

import (
	"agent-kernel/db"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
)

// TrustValue ties trust to this very repository, and to what it loosened when the person looked.
func TrustValue(checkout *kernel.Checkout, loosening policy.Loosening) string {
	return checkout.Stamp + " " + loosening.Digest()
}

// Trusts reports whether a person has trusted this checkout with exactly this loosening.
func Trusts(r *db.Reader, checkout *kernel.Checkout, loosening policy.Loosening) (bool, error) {
	value, err := r.Setting(knowledge.TrustSetting(checkout))
	return value == TrustValue(checkout, loosening), err
}
