package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// isLiveJWT reports whether a token can still let its holder in where others cannot go. One that cannot be read may.
func isLiveJWT(value string) bool {
	parts := strings.Split(value[:nameChars.skip(value, 0)], ".")
	if len(parts) < 3 || parts[2] == "" {
		return false // without its signature nobody accepts it
	}

	var claims struct {
		Expires float64 `json:"exp"`
		Role    string  `json:"role"`
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return true
	}

	hasExpired := claims.Expires > 0 && claims.Expires < float64(time.Now().Unix())
	// The key of the role anon is in every client of Supabase.
	return !hasExpired && claims.Role != "anon" && !isSignedAsInAManual(parts[0]+"."+parts[1], parts[2])
}

// isSignedAsInAManual reports whether a token was signed with a key that jwt.io or Supabase's local setup publishes.
func isSignedAsInAManual(content, signature string) bool {
	published := []string{
		"your-256-bit-secret",
		"a-string-secret-at-least-256-bits-long",
		"super-secret-jwt-token-with-at-least-32-characters-long",
	}
	return slices.ContainsFunc(published, func(key string) bool {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(content))
		return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)) == signature
	})
}
