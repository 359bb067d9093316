package guard

import (
	"agent-kernel/db"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
)

// TrustValue ties trust to this very repository, and to what it loosened when the person looked.
func TrustValue(s *kernel.Checkout, l policy.Loosening) string { return s.Stamp + " " + l.Digest() }

func Trusts(r *db.Reader, s *kernel.Checkout, l policy.Loosening) (bool, error) {
	value, err := r.Setting(knowledge.TrustSetting(s))
	return value == TrustValue(s, l), err
}
