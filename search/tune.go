package search

// Tuning overrides constants while they are being measured.
var Tuning map[string]float64

// T returns a constant under tuning.
func T(name string, value float64) float64 {
	if Tuning != nil {
		if v, ok := Tuning[name]; ok {
			return v
		}
	}
	return value
}
