package db

import (
	"encoding/json"
	"time"
)

// Time is a moment in milliseconds since the Unix epoch. Zero means unknown.
// In JSON it is ISO 8601 in UTC with milliseconds, or null.
type Time int64

// TimeOf converts a time.Time, keeping zero as zero.
func TimeOf(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// UTC returns the moment as a time.Time.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// String returns the moment as it is written in JSON, or "" if it is unknown.
func (t Time) String() string {
	if t == 0 {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return []byte(`"` + t.String() + `"`), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(data []byte) error {
	var parsed time.Time
	err := json.Unmarshal(data, &parsed)
	*t = TimeOf(parsed)
	return err
}
